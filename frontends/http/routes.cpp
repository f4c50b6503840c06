#include "frontends/http/routes.hpp"

#include "frontends/dashboard/assets.hpp"
#include "frontends/http/mcp_route.hpp"
#include "frontends/http/openapi.hpp"
#include "frontends/http/watch_stream.hpp"
#include "frontends/support.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/grammar/alnum_chars.hpp>
#include <boost/url/grammar/lut_chars.hpp>

#include <filesystem>

namespace memactor::frontend {
namespace {

namespace json = boost::json;
namespace fs = std::filesystem;

constexpr std::uint64_t readiness_timeout_ms = 2000;
constexpr auto content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

bool is_read(const web_request& head) { return head.method == "GET" || head.method == "HEAD"; }

web_reply wrong_method(const char* allowed) {
  auto reply =
      error_reply({error_code::invalid_argument, fmt::format("this path takes {}", allowed)}, 405);
  reply.headers.emplace_back("Allow", allowed);
  return reply;
}

web_reply asset_reply(const dashboard_asset& asset) {
  return {200,
          std::string(asset.content_type),
          std::string(asset.bytes),
          {{"Content-Security-Policy", content_policy}, {"Referrer-Policy", "no-referrer"}}};
}

const dashboard_asset* asset_at(std::string_view path) {
  constexpr std::string_view folder = "/assets/";
  if (path == "/") {
    return find_asset("index.html");
  }
  return path.starts_with(folder) ? find_asset(path.substr(folder.size())) : nullptr;
}

web_reply unknown_caller_reply(const web_request& head) {
  const bool has_token =
      ascii_lower(head.header("authorization").value_or("")).starts_with("bearer ");
  const error no_token{error_code::denied, "give the header 'Authorization: Bearer TOKEN'; a "
                                           "memactor client takes it from MEMACTOR_TOKEN"};
  return error_reply(has_token ? revoked_token() : no_token, 401);
}

bool asks_for_watch_stream(const web_request& head) {
  return head.path == "/v1/watch" &&
         (head.method == "GET" ||
          (head.method == "POST" && head.header("accept") == "text/event-stream"));
}

bool waits(const json::object& fields) {
  const auto* wait = fields.if_contains("wait_ms");
  return wait != nullptr && !wait->is_null() && *wait != 0;
}

json::object fields_in_body(const web_request& request, std::string_view op) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string_view body = request.body;
  if (body.starts_with(byte_order_mark)) {
    body.remove_prefix(byte_order_mark.size());
  }
  body = trimmed(body);
  auto parsed = unwrap(parse_json(body.empty() ? "{}" : body));
  if (!parsed.is_object()) {
    invalid("the body must be a JSON object");
  }
  auto& fields = parsed.get_object();
  if (member(parsed, "op") == json::value(op)) {
    fields.erase("op");
  }
  if (const auto context = request.header("traceparent"); context && is_plain_ascii(*context)) {
    fields.emplace("traceparent", *context);
  }
  return std::move(fields);
}

/// Thrown through an MCP call that would hold its thread while it waits.
struct waiting_tool {
  const operation* op;
  json::object fields;
};

web_reply healthy_reply() { return json_reply(200, json::object{{"ok", true}}); }

web_reply with_origin(web_reply reply, const std::string& origin) {
  reply.headers.emplace_back("Access-Control-Allow-Origin", origin);
  reply.headers.emplace_back("Vary", "Origin");
  return reply;
}

/// Lets a page of that origin read the reply, whenever it comes.
web_action with_origin(web_action action, const std::string& origin) {
  if (auto* reply = std::get_if<web_reply>(&action)) {
    return with_origin(std::move(*reply), origin);
  }
  auto& work = std::get<web_work>(action);
  work.start = [start = std::move(work.start), origin](const web_request& request,
                                                       const reply_handler& done) {
    const auto marked = [done, origin](web_reply reply) {
      done(with_origin(std::move(reply), origin));
    };
    try {
      start(request, marked);
    } catch (const failure& refused) {
      marked(error_reply(refused.problem()));
    }
  };
  return action;
}

web_reply preflight_reply() {
  return {.headers = {{"Access-Control-Allow-Methods", "GET, POST"},
                      {"Access-Control-Allow-Headers",
                       "Authorization, Content-Type, Last-Event-ID, MCP-Protocol-Version, "
                       "Mcp-Method, Mcp-Name, traceparent"},
                      {"Access-Control-Max-Age", "600"}}};
}

} // namespace

web_routes::web_routes(const runtime& memory, route_options options, const web_site& site,
                       server_monitor& monitor)
    : memory_(memory), options_(std::move(options)), site_(site), guard_(memory, options_.guard),
      events_(memory, guard_), monitor_(monitor) {}

void web_routes::route(const web_request& head, const action_handler& done) {
  const auto origin = guard_.foreign_origin(head);
  const auto answer = [origin, done](web_action action) {
    done(origin ? with_origin(std::move(action), *origin) : std::move(action));
  };
  try {
    guard_.check_site(head);
  } catch (const failure& refused) {
    answer(error_reply(refused.problem()));
    return;
  }
  if (origin && head.method == "OPTIONS") {
    answer(preflight_reply());
  } else if (head.path == "/readyz" && is_read(head)) {
    check_readiness(answer);
  } else if (auto reply = route_open(head)) {
    answer(*std::move(reply));
  } else {
    route_by_caller(head, answer);
  }
}

void web_routes::route_by_caller(const web_request& head, const action_handler& done) {
  guard_.identify(head.header("authorization").value_or(""),
                  [this, &head, done](const result<std::optional<caller>>& who) {
                    if (!who) {
                      done(error_reply(who.error()));
                    } else if (const auto& known = *who) {
                      auto action = route_guarded(head, *known);
                      if (auto* work = std::get_if<web_work>(&action);
                          work != nullptr && (known->agent || head.path != "/metrics")) {
                        work->tenant = tenant_of(*known);
                      }
                      done(std::move(action));
                    } else {
                      done(unknown_caller_reply(head));
                    }
                  });
}

std::optional<web_reply> web_routes::route_open(const web_request& head) {
  const std::string_view path = head.path;
  const auto* asset = asset_at(path);
  const bool describes = path == "/openapi.json" || path == "/v1/openapi.json";
  const bool signs_in = path.starts_with("/sign-in/");
  if (asset == nullptr && !describes && !signs_in && path != "/healthz" && path != "/readyz") {
    return std::nullopt;
  }
  if (!is_read(head)) {
    return wrong_method("GET");
  }
  if (asset != nullptr) {
    return asset_reply(*asset);
  }
  if (describes) {
    static const auto document = json_reply(200, openapi_document());
    return document;
  }
  if (signs_in) {
    return sign_in(path);
  }
  return healthy_reply();
}

web_reply web_routes::sign_in(std::string_view path) {
  const auto& token = options_.guard.owner_token;
  std::string location = "/";
  if (token && same_secret(path, sign_in_path()) && !signed_in_.exchange(true)) {
    // The token is the owner's choice of text, and goes into a header.
    const boost::urls::grammar::lut_chars plain(boost::urls::grammar::alnum_chars);
    location += "#token=" + boost::urls::encode(*token, plain);
  }
  return {.status = 303, .headers = {{"Location", location}}};
}

web_reply web_routes::about(const caller& who) const {
  json::object fields{{"ok", true}, {"agent", nullptr}, {"version", version()}};
  const auto& store = memory_.settings().store;
  if (who.agent) {
    fields["agent"] = *who.agent;
  } else if (is_file_store(store)) {
    // A database's URL may hold a password, so only a file is named.
    fields["store"] = fs::absolute(store).string();
  }
  return json_reply(200, fields);
}

void web_routes::check_readiness(const reply_handler& done) const {
  if (site_.stopping.stop_requested()) {
    done(error_reply({error_code::unavailable, "the server is stopping"}));
    return;
  }
  load_request probe{.call = {.timeout_ms = readiness_timeout_ms, .traceparent = untraced},
                     .check_store = true};
  memory_.submit(std::move(probe), [this, done](const result<load_reply>& load) {
    if (!load) {
      done(error_reply({error_code::unavailable, "the store does not answer"}));
      return;
    }
    // Anyone may ask, so the warnings name no address.
    json::array warnings;
    if (load->links != load->peers) {
      warnings.emplace_back("this node has no link to some of its peers; see its log");
    }
    if (load->certificate_seconds_left.value_or(HUGE_VAL) < net::tls_identity::warning_seconds) {
      warnings.emplace_back("the certificate of this node's links expires soon, or has expired");
    }
    if (const auto warning = site_.tls ? site_.tls->expiry_warning() : std::nullopt) {
      warnings.emplace_back("this server's certificate " + *warning);
    }
    done(warnings.empty() ? healthy_reply()
                          : json_reply(200, json::object{{"ok", true}, {"warnings", warnings}}));
  });
}

server_metrics& web_routes::own_metrics_of(const std::string& agent) const {
  const std::scoped_lock lock(agents_mutex_);
  return agents_metrics_[agent];
}

web_tenant web_routes::tenant_of(const caller& who) const {
  return {who.token_id, who.agent.has_value(),
          who.requests_per_minute.value_or(who.agent ? options_.requests_per_minute : 0)};
}

void web_routes::report_metrics(const caller& who, const reply_handler& done) const {
  constexpr auto type = "text/plain; version=0.0.4; charset=utf-8";
  if (who.agent && std::ranges::count(options_.metrics_agents, *who.agent) == 0) {
    done({200, type, own_metrics_of(*who.agent).exposition()});
    return;
  }
  auto gauges = to_json(unwrap(memory_.load({{.traceparent = untraced}}))).as_object();
  gauges["connections"] = site_.connections.load();
  if (site_.tls) {
    gauges["server_certificate_seconds_left"] = site_.tls->seconds_left();
  }
  done({200, type, monitor_.metrics.exposition() + gauges_of(gauges)});
}

web_action web_routes::route_guarded(const web_request& head, const caller& who) {
  constexpr std::string_view api = "/v1/";
  const bool is_get_only =
      head.path == "/v1/events" || head.path == "/metrics" || head.path == "/v1/about";
  if (is_get_only && !is_read(head)) {
    return wrong_method("GET");
  }
  if (head.path == "/v1/events") {
    const auto open = [this, who](const auto& request, const auto& done) {
      done(events_.open(request, who));
    };
    return web_work{.start = open, .blocks = blocking::briefly};
  }
  if (head.path == "/v1/about") {
    return about(who);
  }
  if (head.path == "/metrics") {
    const auto report = [this, who](const auto&, const auto& done) { report_metrics(who, done); };
    return web_work{.start = report, .blocks = blocking::briefly};
  }
  if (asks_for_watch_stream(head)) {
    return web_work{
        [this, who](const auto& request, const auto& done) { stream_items(request, who, done); }};
  }
  web_work work;
  if (head.path == "/mcp") {
    work.start = [this, who](const auto& request, const auto& done) {
      call_tool(request, who, done);
    };
    work.blocks = blocking::for_a_call;
  } else if (!head.path.starts_with(api)) {
    return error_reply({error_code::not_found, "there is no such path; /openapi.json lists them"});
  } else {
    try {
      const auto* op = &find_operation(std::string_view(head.path).substr(api.size()));
      work.start = [this, op, who](const auto& request, const auto& done) {
        call(*op, request, who, done);
      };
    } catch (const failure& unknown) {
      return error_reply(unknown.problem(), 404);
    }
  }
  if (head.method != "POST") {
    return wrong_method("POST");
  }
  return work;
}

void web_routes::stream_items(const web_request& request, const caller& who,
                              const reply_handler& done) const {
  const auto& op = find_operation("watch");
  auto fields =
      request.method == "GET" ? watch_fields_in(request.query) : fields_in_body(request, op.name);
  if (const auto resume = request.header("last-event-id").value_or(""); !resume.empty()) {
    fields["cursor"] = resume;
  }
  limit_to_rights(op, fields, who);
  open_watch_stream(memory_, guard_, unwrap(from_json<watch_request>(fields)),
                    request.header("authorization").value_or(""), done);
}

/// A lone call that waits is answered in two passes: one finds its operation, and the other puts
/// that operation's outcome into words. No thread is held between them.
void web_routes::call_tool(const web_request& request, const caller& who,
                           const reply_handler& done) const {
  auto offered = options_.mcp;
  offered.agent = who.agent;
  const bool is_batch = trimmed(request.body).starts_with('[');
  const auto run_and_wait = [&](const operation& tool, json::object fields) {
    if (waits(fields) && !is_batch) {
      throw waiting_tool{&tool, std::move(fields)};
    }
    const auto promise = std::make_shared<std::promise<result<json::value>>>();
    auto answer = promise->get_future();
    run(tool, std::move(fields), request, who,
        [promise](result<json::value> outcome) { promise->set_value(std::move(outcome)); });
    return answer.get();
  };
  try {
    done(answer_mcp_post({offered, run_and_wait}, request));
  } catch (waiting_tool& tool) {
    run(*tool.op, std::move(tool.fields), request, who,
        [offered, &request, done](const result<json::value>& outcome) {
          const auto known = [&](const operation&, const json::object&) { return outcome; };
          done(answer_mcp_post({offered, known}, request));
        });
  }
}

void web_routes::call(const operation& op, const web_request& request, const caller& who,
                      const reply_handler& done) const {
  auto fields = fields_in_body(request, op.name);
  const bool own_deadline = fields.contains("timeout_ms") && !fields.at("timeout_ms").is_null();
  run(op, std::move(fields), request, who, [done, own_deadline, &op](result<json::value> outcome) {
    if (outcome) {
      auto reply = json_reply(200, envelope(std::move(outcome)));
      reply.can_be_asked_again = op.repeat == repeat_safety::always;
      done(std::move(reply));
    } else if (own_deadline && outcome.error().code == error_code::timeout) {
      // A deadline that the caller chose is no fault of the server's.
      done(error_reply(outcome.error(), 408));
    } else {
      done(error_reply(outcome.error()));
    }
  });
}

void web_routes::run(const operation& op, json::object fields, const web_request& request,
                     const caller& who, completion<json::value> done) const {
  const auto began = std::chrono::steady_clock::now();
  const auto* way = request.path == "/mcp" ? "mcp" : "http";
  const auto counted = [this, &op, began, way, who, has_waited = waits(fields),
                        done = std::move(done)](result<json::value> outcome) {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    const auto code = outcome ? "ok" : to_string(outcome.error().code);
    monitor_.note_call(way, op.name, code, taken.count(), has_waited, who.token_id);
    if (who.agent) {
      own_metrics_of(*who.agent).count_call(way, op.name, code, taken.count());
    }
    done(std::move(outcome));
  };
  try {
    limit_to_rights(op, fields, who);
  } catch (const failure& refused) {
    counted(refused.problem());
    return;
  }
  if (waits(fields)) {
    run_waiting(op, std::move(fields), request, counted);
    return;
  }
  // A write goes on without its client, so that its outcome does not depend on the network.
  const bool only_reads = op.repeat == repeat_safety::always;
  op.start(memory_, json::value(std::move(fields)),
           only_reads ? request.abandoned : std::stop_token(), counted);
}

void web_routes::run_waiting(const operation& op, json::object fields, const web_request& request,
                             const completion<json::value>& done) const {
  request.end_turn();
  const auto stop = std::make_shared<joint_stop>(request.abandoned, site_.stopping.get_token());
  const auto authorization = request.header("authorization").value_or("");
  json::object holder{{"bank", member(fields, "bank")}, {"agent", member(fields, "agent")}};
  // A caller who is not told of its claim cannot release it.
  const auto give_task_back = [this, holder = std::move(holder)](const json::value& reply) {
    if (const auto& claim = member(reply.as_object(), "claim"); claim.is_string()) {
      auto release = holder;
      release["claim"] = claim;
      find_operation("release_claim").start(memory_, std::move(release), {}, [](const auto&) {});
    }
  };
  const auto answer = [this, stop, authorization, done,
                       give_task_back](const result<json::value>& outcome) {
    if (!outcome) {
      const bool is_cut_short = outcome.error().code == error_code::cancelled;
      done(is_cut_short ? error{error_code::unavailable, "the server is stopping"}
                        : outcome.error());
      return;
    }
    // The token may have been revoked during the wait.
    guard_.identify(authorization, [=](const result<std::optional<caller>>& who) {
      if (who && who->has_value()) {
        done(outcome);
      } else {
        give_task_back(*outcome);
        done(who ? revoked_token() : who.error());
      }
    });
  };
  op.start(memory_, json::value(std::move(fields)), stop->token(), answer);
}

void web_routes::limit_to_rights(const operation& op, json::object& fields,
                                 const caller& who) const {
  if (who.agent) {
    auto& agent = fields["agent"];
    if (!agent.is_null() && agent != json::value(*who.agent)) {
      fail(error_code::denied, "an agent's token cannot act as another agent");
    }
    agent = *who.agent;
  } else if (auto* to = fields.if_contains("to");
             op.name == "backup" && to != nullptr && to->is_string()) {
    *to = backup_path(to->get_string());
  }
}

std::string web_routes::backup_path(const json::string& given) const {
  std::error_code ignored;
  const auto folder = fs::weakly_canonical(options_.backup_folder, ignored);
  const auto path = fs::weakly_canonical(folder / std::string(given), ignored);
  const auto inside = path.lexically_relative(folder);
  // A name such as `store.db-journal` would be taken for a part of the store.
  const auto side_files = fs::weakly_canonical(memory_.settings().store, ignored).string() + '-';
  if (options_.backup_folder.empty() || inside.empty() || inside == "." ||
      *inside.begin() == ".." || !path.has_filename() || path.string().starts_with(side_files)) {
    throw failure({error_code::denied, "over HTTP, 'to' must be a new file within the server's "
                                       "--backup-folder, which defaults to the store's"});
  }
  return path;
}

} // namespace memactor::frontend
