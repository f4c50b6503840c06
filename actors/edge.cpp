#include "actors/edge.hpp"

#include "actors/engine.hpp"
#include "core/base/text.hpp"
#include "core/codec/canonical.hpp"
#include "core/codec/shape.hpp"

namespace memactor::detail {
namespace {

error timed_out() { return {error_code::timeout, "no answer came before the deadline"}; }

void trace_rejection(environment& env, const edge_call& call, error_code code) {
  // These may be the very fields that were refused.
  const auto if_sound = [&](const std::optional<std::string>& name) {
    return name && name->size() <= env.settings.limits.name_bytes && !invalid_utf8_at(*name)
               ? name
               : std::nullopt;
  };
  env.trace->publish({.type = trace_type::rejection,
                      .time = env.now(),
                      .bank = if_sound(call.bank),
                      .agent = if_sound(call.options.agent),
                      .op = std::string(call.op),
                      .code = code});
}

/// A request that has passed the door.
struct admitted {
  permit allowed;
  deadline until;
  digest body{};
};

enum class when_full : std::uint8_t { wait, refuse };

result<admitted> admit(environment& env, const edge_call& call, when_full mode) {
  auto outcome = attempt([&] {
    const auto bytes = check_request(call.form, call.request.get(), env.settings.limits);
    const auto until = env.deadline_for(call.options);
    const auto body = call.options.key
                          ? request_digest(call.op, encode(call.form, call.request.get()),
                                           encode(call.form, call.defaults))
                          : digest{};
    return admitted{env.gate->admit(bytes, mode == when_full::wait ? until : deadline{}), until,
                    body};
  });
  if (!outcome) {
    trace_rejection(env, call, outcome.error().code);
  }
  return outcome;
}

detached_task serve(environment& env, edge_call call, admitted pass,
                    std::function<void(result<parcel>, permit)> done) {
  flow context(env, call.op, call.options, pass.until, pass.body);
  result<parcel> outcome;
  try {
    outcome = co_await call.perform(context, call.request.get());
  } catch (...) {
    outcome = current_error();
    trace_rejection(env, call, outcome.error().code);
  }
  done(std::move(outcome), std::move(pass.allowed));
}

} // namespace

result<parcel> call_blocking(engine& owner, edge_call call) {
  auto pass = admit(owner.env, call, when_full::wait);
  if (!pass) {
    return pass.error();
  }
  // The store gives up at the deadline too, and its reason is worth a moment more.
  constexpr std::chrono::milliseconds grace(50);
  const auto until = pass->until + grace;
  const auto promise = std::make_shared<std::promise<result<parcel>>>();
  auto answer = promise->get_future();
  serve(owner.env, std::move(call), *std::move(pass),
        [promise](result<parcel> outcome, permit allowed) {
          allowed.reset();
          promise->set_value(std::move(outcome));
        });
  return answer.wait_until(until) == std::future_status::ready ? answer.get() : timed_out();
}

void call_async(engine& owner, edge_call call, completion<parcel> done) {
  auto pass = admit(owner.env, call, when_full::refuse);
  if (!pass) {
    done(pass.error());
    return;
  }
  // The timeout alone owns the completion, and `settle` keeps it until the answer has run.
  auto owned = std::make_shared<completion<parcel>>(std::move(done));
  auto* callback = owned.get();
  const auto ticket =
      owner.completions.expect(pass->until, [owned = std::move(owned)] { (*owned)(timed_out()); });
  serve(owner.env, std::move(call), *std::move(pass),
        [&owner, callback, ticket](result<parcel> outcome, const permit& allowed) {
          owner.completions.settle(ticket, [callback, outcome = std::move(outcome),
                                            share = admission::share_of(allowed)]() mutable {
            share.reset();
            (*callback)(std::move(outcome));
          });
        });
}

} // namespace memactor::detail
