// Hands an admitted call to its operation's `perform`, or to the node that owns its bank.

#include "runtime/dispatch.hpp"

#include "core/base/text.hpp"
#include "providers/spans.hpp"
#include "trace/events.hpp"

#include "runtime/call_context.hpp"

namespace memactor::detail {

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
  if (!is_control_operation(operation.info.name)) {
    shared.scans.note_call(call.options.agent.value_or(""));
  }
  auto from = caller_of(call);
  from.until = pass.until;
  from.request = pass.request;
  call_context context(shared, *gate(), operation.info.role, std::move(from));
  result<untyped> outcome;
  try {
    if (operation.info.role == caller_role::owner) {
      context.require_owner();
    }
    context.node = node.get();
    outcome = co_await operation.perform(context, call.request.get());
  } catch (...) {
    const auto cause = current_error();
    outcome = cause.code == error_code::timeout ? shared.store->outage().value_or(cause) : cause;
    report_refusal(context.from(), call.bank, outcome.error());
  }
  if (spans) {
    export_span(call, request_for_span, outcome, began);
  }
  done(std::move(outcome), std::move(pass.allowed));
}

caller dispatcher::caller_of(const operation_call& call) {
  return {.op = std::string(call.operation->info.name),
          .options = call.options,
          .call_id = quick_hash("", shared.holder + ++calls_) | 1U,
          .began = deadline::clock::now(),
          .session = call.operation->session_of(call.request.get())};
}

void dispatcher::refused(const operation_call& call, const error& cause) {
  report_refusal(caller_of(call), call.bank, cause);
}

void dispatcher::report_refusal(const caller& from, const std::optional<std::string>& bank,
                                const error& cause) {
  if (!shared.trace->wants(trace_type::rejection) || cause.code == error_code::cancelled) {
    return;
  }
  auto event = event_of_call(from, trace_type::rejection, shared.now());
  event.bank = bank;
  event.code = cause.code;
  event.reason = cause.message;
  // These may be the very fields that were refused.
  for (auto* name : {&event.bank, &event.agent, &event.session, &event.cycle}) {
    if (*name && ((*name)->size() > settings().limits.name_bytes || invalid_utf8_at(**name))) {
      name->reset();
    }
  }
  if (from.op == "forget") {
    event.cycle.reset();
  }
  shared.trace->publish(std::move(event));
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
