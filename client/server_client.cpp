#include "client/event_stream.hpp"
#include "cluster/thread_pool.hpp"
#include "core/base/text.hpp"
#include "core/codec/settings.hpp"
#include "runtime/backend.hpp"

namespace memactor::detail {
namespace {

constexpr std::size_t max_requests_at_once = 64;
/// Escapes and an item's other fields make a reply several times its text.
constexpr std::size_t reply_growth = 16;

/// A runtime whose store is the URL of `memactor serve`. It has no actors of its own.
class server_client final : public backend {
public:
  static runtime start(config settings) {
    return handle(std::make_shared<server_client>(std::move(settings)));
  }

  explicit server_client(config settings);
  ~server_client() override;

  const config& settings() const override { return settings_; }
  subscription subscribe(trace_callback callback, trace_filter filter) override;
  void close() override;

private:
  void serve(operation_call call, admitted pass, answer done) override;
  result<untyped> post(const operation_call& call, deadline until) const;

  const config settings_;
  /// Its URL ends in `/v1/`.
  http_request base_;
  thread_pool senders_;
  /// Calls that wait for news have threads of their own, so that they hold up no others.
  thread_pool watchers_;
};

server_client::server_client(config settings)
    : backend(settings.limits), settings_(std::move(settings)),
      base_{.url = settings_.store.substr(0, settings_.store.find_last_not_of('/') + 1) + "/v1/",
            .ca_file = settings_.remote.ca_file,
            .max_reply_bytes = settings_.limits.request_bytes * reply_growth},
      senders_(max_requests_at_once), watchers_(settings_.limits.watchers) {
  const char* variable = std::getenv("MEMACTOR_TOKEN");
  const std::string token(
      trimmed(settings_.remote.token.value_or(variable != nullptr ? variable : "")));
  if (!fits_a_header(token)) {
    invalid("the token has a line break in it");
  }
  if (base_.url.find_first_of("?#@") != std::string::npos) {
    invalid("a server's URL takes no query, fragment or user; give the token in MEMACTOR_TOKEN");
  }
  if (!token.empty()) {
    base_.headers.push_back("Authorization: Bearer " + token);
  }
}

server_client::~server_client() { close(); }

subscription server_client::subscribe(trace_callback callback, trace_filter filter) {
  return follow_events(base_, std::move(callback), std::move(filter),
                       [admitting = gate()] { return admitting->closed(); });
}

void server_client::close() {
  gate()->close();
  senders_.stop();
  watchers_.stop();
  stop_completions();
}

void server_client::serve(operation_call call, admitted pass, answer done) {
  auto& pool = call.wait_ms > 0 ? watchers_ : senders_;
  pool.run(
      [this, call = std::move(call), pass = std::move(pass), done = std::move(done)]() mutable {
        done(post(call, pass.until), std::move(pass.allowed));
      });
}

result<untyped> server_client::post(const operation_call& call, deadline until) const {
  auto request = base_;
  request.url += call.operation->info.name;
  request.body = write_json(call.request_to_send());
  request.repeatable = call.is_repeatable();
  const auto reply = send_once(request, until, [&] { return call.options.stop.stop_requested(); });
  if (reply.status == 0 && call.options.stop.stop_requested()) {
    return call_cancelled();
  }
  if (reply.status == 0) {
    return error{deadline::clock::now() >= until ? error_code::timeout : error_code::unavailable,
                 fmt::format("no answer from {}: {}", settings_.store, reply.body)};
  }
  if (!reply.body.starts_with(R"({"ok":)")) {
    return error{error_code::unavailable,
                 fmt::format("{} answered with status {}, and not as a memactor server does",
                             settings_.store, reply.status)};
  }
  return call.reply_from(reply.body);
}

} // namespace

runtime start_server_client(config settings) {
  check_client_settings(settings);
  return server_client::start(std::move(settings));
}

} // namespace memactor::detail
