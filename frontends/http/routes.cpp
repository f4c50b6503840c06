#include "frontends/http/routes.hpp"

#include "frontends/dashboard/assets.hpp"
#include "frontends/http/mcp_route.hpp"
#include "frontends/http/openapi.hpp"
#include "frontends/support.hpp"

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

/// The token is the owner's choice of text, and goes into a header.
std::string fragment_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    encoded +=
        std::isalnum(c) != 0 ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

web_reply with_origin(web_reply reply, const std::string& origin) {
  reply.headers.emplace_back("Access-Control-Allow-Origin", origin);
  reply.headers.emplace_back("Vary", "Origin");
  return reply;
}

web_reply preflight_reply() {
  return {.headers = {{"Access-Control-Allow-Methods", "GET, POST"},
                      {"Access-Control-Allow-Headers",
                       "Authorization, Content-Type, Last-Event-ID, MCP-Protocol-Version, "
                       "Mcp-Method, Mcp-Name, traceparent"},
                      {"Access-Control-Max-Age", "600"}}};
}

} // namespace

web_routes::web_routes(const runtime& memory, route_options options, const web_site& site)
    : memory_(memory), options_(std::move(options)), site_(site), guard_(memory, options_.guard),
      events_(memory, guard_) {}

web_action web_routes::route(const web_request& head) {
  const auto origin = guard_.foreign_origin(head);
  web_action action;
  try {
    guard_.check_site(head);
    action = origin && head.method == "OPTIONS" ? preflight_reply() : route_open(head);
  } catch (const refusal& refused) {
    action = error_reply(refused.cause());
  }
  if (!origin) {
    return action;
  }
  if (auto* reply = std::get_if<web_reply>(&action)) {
    return with_origin(std::move(*reply), *origin);
  }
  return [work = std::get<1>(std::move(action)), origin](const web_request& request) {
    return with_origin(work(request), *origin);
  };
}

web_action web_routes::route_open(const web_request& head) {
  const std::string_view path = head.path;
  constexpr std::string_view assets = "/assets/";
  const auto* asset = find_asset(path == "/"                ? "index.html"
                                 : path.starts_with(assets) ? path.substr(assets.size())
                                                            : "");
  const bool describes = path == "/openapi.json" || path == "/v1/openapi.json";
  if (asset == nullptr && !describes && path != "/healthz" && path != "/readyz" &&
      !path.starts_with("/sign-in/")) {
    const auto who = guard_.identify(head);
    return who ? route_guarded(head, *who)
               : error_reply(
                     {error_code::denied,
                      lower(head.header("authorization").value_or("")).starts_with("bearer ")
                          ? "the bearer token is unknown or revoked"
                          : "give the header 'Authorization: Bearer TOKEN'; "
                            "a memactor client takes it from MEMACTOR_TOKEN"},
                     401);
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
  if (path.starts_with("/sign-in/")) {
    const auto& token = options_.guard.owner_token;
    const bool admit = token && same_secret(path, sign_in_path()) && !signed_in_.exchange(true);
    return web_reply{
        .status = 303,
        .headers = {{"Location", admit ? "/#token=" + fragment_encoded(*token) : "/"}}};
  }
  if (path == "/readyz" &&
      (site_.stopping ||
       !memory_.banks({.page = {.limit = 1},
                       .call = {.timeout_ms = readiness_timeout_ms, .traceparent = untraced}}))) {
    return error_reply({error_code::unavailable,
                        site_.stopping ? "the server is stopping" : "the store does not answer"});
  }
  return json_reply(200, json::object{{"ok", true}});
}

web_action web_routes::route_guarded(const web_request& head, const caller& who) {
  constexpr std::string_view api = "/v1/";
  if (head.path == "/v1/events") {
    return is_read(head) ? events_.open(head, who) : wrong_method("GET");
  }
  if (head.path == "/metrics") {
    return is_read(head)
               ? web_reply{200, "text/plain; version=0.0.4; charset=utf-8",
                           metrics_.exposition(must(memory_.load({{.traceparent = untraced}})),
                                               site_.connections)}
               : wrong_method("GET");
  }
  if (head.path != "/mcp" && !head.path.starts_with(api)) {
    return error_reply({error_code::not_found, "there is no such path; /openapi.json lists them"});
  }
  const operation* op = nullptr;
  try {
    op = head.path == "/mcp" ? nullptr
                             : &find_operation(std::string_view(head.path).substr(api.size()));
  } catch (const refusal& unknown) {
    return error_reply(unknown.cause(), 404);
  }
  if (head.method != "POST") {
    return wrong_method("POST");
  }
  if (op != nullptr) {
    return [this, op, who](const web_request& request) { return call(*op, request, who); };
  }
  return [this, who](const web_request& request) {
    auto offered = options_.mcp;
    offered.agent = who.agent;
    return answer_mcp_post(
        {offered, [&](const operation& tool,
                      json::object fields) { return run(tool, std::move(fields), who); }},
        request);
  };
}

web_reply web_routes::call(const operation& op, const web_request& request, const caller& who) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const auto body =
      trim(std::string_view(request.body)
               .substr(request.body.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  auto parsed = parse_json(body.empty() ? "{}" : body);
  if (!parsed || !parsed->is_object()) {
    return error_reply(parsed
                           ? error{error_code::invalid_argument, "the body must be a JSON object"}
                           : parsed.error());
  }
  auto& fields = parsed->get_object();
  if (member(*parsed, "op") == json::value(op.name)) {
    fields.erase("op");
  }
  if (const auto context = request.header("traceparent"); context && is_plain_ascii(*context)) {
    fields.emplace("traceparent", *context);
  }
  const bool own_deadline = !member(*parsed, "timeout_ms").is_null();
  auto outcome = run(op, std::move(fields), who);
  if (!outcome) {
    // A deadline that the caller chose is no fault of the server's.
    return error_reply(outcome.error(),
                       own_deadline && outcome.error().code == error_code::timeout ? 408 : 0);
  }
  return json_reply(200, envelope(std::move(outcome)));
}

result<json::value> web_routes::run(const operation& op, json::object fields,
                                    const caller& who) const {
  const auto began = std::chrono::steady_clock::now();
  auto promise = std::make_shared<std::promise<result<json::value>>>();
  auto answer = promise->get_future();
  try {
    if (auto& agent = fields["agent"];
        who.agent && !agent.is_null() && agent != json::value(*who.agent)) {
      throw refusal({error_code::denied, "an agent's token cannot act as another agent"});
    }
    if (who.agent) {
      fields["agent"] = *who.agent;
    } else if (auto* to = op.name == "backup" ? fields.if_contains("to") : nullptr;
               to != nullptr && to->is_string()) {
      *to = backup_path(to->get_string());
    }
    op.start(memory_, json::value(std::move(fields)),
             [promise](result<json::value> outcome) { promise->set_value(std::move(outcome)); });
  } catch (const refusal& refused) {
    promise->set_value(refused.cause());
  }
  auto outcome = answer.get();
  metrics_.count(op.name, outcome ? "ok" : to_string(outcome.error().code),
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  return outcome;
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
    throw refusal({error_code::denied, "over HTTP, 'to' must be a new file within the server's "
                                       "--backup-folder, which defaults to the store's"});
  }
  return path;
}

} // namespace memactor::frontend
