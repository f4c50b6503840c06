// The edge: every call is validated, admitted and given its one deadline here.

#include "actors/engine.hpp"
#include "actors/flows/flows.hpp"
#include "core/codec/canonical.hpp"
#include "core/codec/shape.hpp"

namespace memactor {
namespace {

using namespace detail;

const error timed_out{error_code::timeout, "no answer came before the deadline"};

template <class Request>
void trace_rejection(environment& env, std::string_view op, const Request& request,
                     error_code code) {
  if (!env.trace->wants(trace_type::rejection)) {
    return;
  }
  std::optional<std::string> bank;
  if constexpr (requires { request.bank; }) {
    bank = request.bank;
  }
  env.trace->publish(rejection(env, op, std::move(bank), request.call.agent, code));
}

/// A request that has passed the door.
struct admitted {
  permit allowed;
  deadline until;
  digest body{};
};

enum class when_full : std::uint8_t { wait, refuse };

template <class Request>
result<admitted> admit(environment& env, std::string_view op, const Request& request,
                       when_full mode) {
  auto outcome = attempt([&] {
    const auto bytes = check_request(request, env.settings.limits);
    const auto until = env.deadline_for(request.call);
    const auto body = request.call.key ? request_digest(op, request) : digest{};
    return admitted{env.gate->admit(bytes, mode == when_full::wait ? until : deadline{}), until,
                    body};
  });
  if (!outcome) {
    trace_rejection(env, op, request, outcome.error().code);
  }
  return outcome;
}

template <class Reply, class Request>
detached_task serve(environment& env, std::string_view op, Request request, admitted pass,
                    std::function<void(result<Reply>, permit)> done) {
  flow context(env, op, request.call, pass.until, pass.body);
  result<Reply> outcome;
  try {
    outcome = co_await perform(context, request);
  } catch (...) {
    outcome = current_error();
    trace_rejection(env, op, request, outcome.error().code);
  }
  done(std::move(outcome), std::move(pass.allowed));
}

template <class Reply, class Request>
result<Reply> call_blocking(engine& owner, std::string_view op, Request request) {
  auto pass = admit(owner.env, op, request, when_full::wait);
  if (!pass) {
    return pass.error();
  }
  // The store gives up at the deadline too, and its reason is worth a moment more.
  constexpr std::chrono::milliseconds grace(50);
  const auto until = pass->until + grace;
  const auto promise = std::make_shared<std::promise<result<Reply>>>();
  auto answer = promise->get_future();
  serve<Reply>(owner.env, op, std::move(request), *std::move(pass),
               [promise](result<Reply> outcome, permit allowed) {
                 allowed.reset();
                 promise->set_value(std::move(outcome));
               });
  return answer.wait_until(until) == std::future_status::ready ? answer.get() : timed_out;
}

template <class Reply, class Request>
void call_async(engine& owner, std::string_view op, Request request, completion<Reply> done) {
  auto pass = admit(owner.env, op, request, when_full::refuse);
  if (!pass) {
    done(pass.error());
    return;
  }
  // The timeout alone owns the completion, and `settle` keeps it until the answer has run.
  auto owned = std::make_shared<completion<Reply>>(std::move(done));
  auto* callback = owned.get();
  const auto ticket =
      owner.completions.expect(pass->until, [owned = std::move(owned)] { (*owned)(timed_out); });
  serve<Reply>(owner.env, op, std::move(request), *std::move(pass),
               [&owner, callback, ticket](result<Reply> outcome, const permit& allowed) {
                 owner.completions.settle(ticket, [callback, outcome = std::move(outcome),
                                                   share = admission::share_of(allowed)]() mutable {
                   share.reset();
                   (*callback)(std::move(outcome));
                 });
               });
}

template <class Reply, class Request>
std::future<result<Reply>> call_future(engine& owner, std::string_view op, Request request) {
  const auto promise = std::make_shared<std::promise<result<Reply>>>();
  auto answer = promise->get_future();
  call_async<Reply>(owner, op, std::move(request),
                    [promise](result<Reply> outcome) { promise->set_value(std::move(outcome)); });
  return answer;
}

} // namespace

std::string_view version() { return MEMACTOR_VERSION; }

result<runtime> runtime::open(config settings) {
  return attempt([&] { return engine::start(std::move(settings)); });
}

#define MEMACTOR_DEFINE(op)                                                                        \
  result<op##_reply> runtime::op(op##_request request) const {                                     \
    return call_blocking<op##_reply>(*engine_, #op, std::move(request));                           \
  }                                                                                                \
  void runtime::op(op##_request request, completion<op##_reply> done) const {                      \
    call_async<op##_reply>(*engine_, #op, std::move(request), std::move(done));                    \
  }                                                                                                \
  std::future<result<op##_reply>> runtime::op##_async(op##_request request) const {                \
    return call_future<op##_reply>(*engine_, #op, std::move(request));                             \
  }
MEMACTOR_OPERATIONS(MEMACTOR_DEFINE)

subscription runtime::subscribe(trace_callback callback, trace_filter filter) const {
  return engine_->env.trace->subscribe(std::move(callback), std::move(filter));
}

const config& runtime::settings() const { return engine_->env.settings; }

void runtime::close() const { engine_->close(); }

} // namespace memactor
