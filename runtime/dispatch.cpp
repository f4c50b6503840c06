// A call's way in: it is checked, admitted, and handed to its operation's `perform`.

#include "runtime/dispatch.hpp"

#include "core/base/text.hpp"
#include "core/codec/canonical.hpp"
#include "providers/spans.hpp"
#include "runtime/awaited_reply.hpp"
#include "runtime/call_context.hpp"

namespace memactor::detail {

result<untyped> backend::call_blocking(operation_call call) {
  auto pass = admit(call, when_full::wait);
  if (!pass) {
    return pass.error();
  }
  // The store gives up at the deadline too, and its reason is worth a moment more.
  constexpr std::chrono::milliseconds grace(50);
  const auto until = pass->until + grace;
  const auto reply = std::make_shared<awaited_reply>();
  serve(std::move(call), *std::move(pass), [reply](result<untyped> outcome, permit allowed) {
    allowed.reset();
    reply->give(std::move(outcome));
  });
  auto outcome = reply->take(until);
  return outcome ? *std::move(outcome) : overdue();
}

void backend::call_async(operation_call call, completion<untyped> done) {
  auto pass = admit(call, when_full::refuse);
  if (!pass) {
    done(pass.error());
    return;
  }
  // The timeout alone owns the completion, and `settle` keeps it until the answer has run.
  auto owned = std::make_shared<completion<untyped>>(std::move(done));
  auto* callback = owned.get();
  const auto ticket =
      completions.expect(pass->until, [this, owned = std::move(owned)] { (*owned)(overdue()); });
  const auto settle = [this, callback, ticket](result<untyped> outcome, const permit& allowed) {
    auto share = admission::share_of(allowed);
    completions.settle(ticket, [callback, outcome = std::move(outcome), share]() mutable {
      share.reset();
      (*callback)(std::move(outcome));
    });
  };
  serve(std::move(call), *std::move(pass), settle);
}

void backend::call_untimed(operation_call call, completion<untyped> done) {
  auto pass = admit(call, when_full::refuse);
  if (!pass) {
    done(pass.error());
    return;
  }
  serve(std::move(call), *std::move(pass),
        [done = std::move(done)](result<untyped> outcome, const permit&) {
          done(std::move(outcome));
        });
}

result<backend::admitted> backend::admit(const operation_call& call, when_full mode) {
  auto outcome = attempt([&] {
    const auto& operation = *call.operation;
    const auto& limits = settings().limits;
    const auto bytes = check_request(operation.request_form(), call.request.get(), limits);
    admitted pass{nullptr, after_milliseconds(call.options.timeout_ms.value_or(limits.timeout_ms))};
    if (call.options.key) {
      const auto defaults = encode(operation.request_form(), operation.new_request().get());
      pass.request = request_digest(operation.info.name, call.request_json(), defaults);
    }
    pass.allowed = gate_->admit(bytes, mode == when_full::wait ? pass.until : deadline{});
    return pass;
  });
  if (!outcome) {
    refused(call, outcome.error().code);
  }
  return outcome;
}

void dispatcher::serve(operation_call call, admitted pass, answer done) {
  if (!node || call.routed || !call.bank || !node->owned_elsewhere(*call.bank)) {
    perform(std::move(call), std::move(pass), std::move(done));
    return;
  }
  call.routed = true;
  node->forward(call, pass.until, [=, this](std::optional<result<untyped>> outcome) {
    if (outcome) {
      done(*std::move(outcome), pass.allowed);
    } else {
      perform(call, pass, done);
    }
  });
}

detached_task dispatcher::perform(operation_call call, admitted pass, answer done) {
  const auto& operation = *call.operation;
  const auto began = spans ? system_now() : timestamp();
  const auto request_for_span = spans ? call.request_json() : boost::json::value();
  call_context context(shared, *gate(), operation.info.role,
                       {std::string(operation.info.name), call.options, pass.until, pass.request});
  result<untyped> outcome;
  try {
    if (operation.info.role == caller_role::owner) {
      context.require_owner();
    }
    outcome = co_await operation.perform(context, call.request.get());
  } catch (...) {
    const auto cause = current_error();
    outcome = cause.code == error_code::timeout ? shared.store->outage().value_or(cause) : cause;
    refused(call, outcome.error().code);
  }
  if (spans) {
    export_span(call, request_for_span, outcome, began);
  }
  done(std::move(outcome), std::move(pass.allowed));
}

void dispatcher::refused(const operation_call& call, error_code code) {
  // These may be the very fields that were refused.
  const auto if_sound = [&](const std::optional<std::string>& name) {
    const bool is_sound =
        name && name->size() <= settings().limits.name_bytes && !invalid_utf8_at(*name);
    return is_sound ? name : std::nullopt;
  };
  shared.trace->publish({.type = trace_type::rejection,
                         .time = shared.now(),
                         .bank = if_sound(call.bank),
                         .agent = if_sound(call.options.agent),
                         .op = std::string(call.operation->info.name),
                         .code = code});
}

void dispatcher::export_span(const operation_call& call, const boost::json::value& request,
                             const result<untyped>& outcome, timestamp began) {
  using described = result<boost::json::value>;
  const auto reply = outcome ? described(call.reply_json(*outcome)) : outcome.error();
  if (auto made = span_of(call.operation->info.name, request, reply, settings())) {
    made->began = began;
    spans->add(*std::move(made));
  }
}

} // namespace memactor::detail
