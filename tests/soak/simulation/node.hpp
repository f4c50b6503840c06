#pragma once

#include "actors/supervisor.hpp"
#include "runtime/dispatch.hpp"

namespace simulation {

using namespace memactor;
using namespace memactor::detail;
namespace json = boost::json;

/// One process's runtime: the real dispatcher, operations and actors, all on the caller's
/// scheduler.
class node final : public dispatcher {
public:
  using reply = result<json::value>;

  node(caf::actor_system& system, config settings, std::shared_ptr<log_store> store,
       const std::function<void(const trace_event&)>& on_event)
      : dispatcher(std::move(settings), std::move(store)),
        actors(system, shared, {threading::scheduled, threading::scheduled},
               {.readers = 2, .model_workers = 1}) {
    // A subscriber has a thread of its own, so the events are taken before they reach it.
    shared.trace->connect([this, on_event](const trace_port::bus_message& message) {
      if (const auto* notice = std::get_if<trace_notice>(&message)) {
        shared.trace->received();
        on_event(*notice->event);
      } else if (const auto* leave = std::get_if<trace_leave>(&message)) {
        leave->queue->close();
      }
    });
    interest_ = subscribe([](const trace_event&) {}, {});
  }

  void call(std::string_view op, const json::value& request, std::function<void(reply)> done) {
    const auto decoded = operation_call::decode(op, request);
    call_untimed(decoded, [decoded, done = std::move(done)](const result<untyped>& outcome) {
      done(outcome ? reply(decoded.reply_json(*outcome)) : reply(outcome.error()));
    });
  }

  /// Waiting for the actors takes the scheduler, so the run stops them itself.
  void close() override {}

  supervisor actors;

private:
  subscription interest_;
};

} // namespace simulation
