#pragma once

#include "actors/cast.hpp"
#include "actors/edge.hpp"
#include "core/codec/shape.hpp"

namespace simulation {

using namespace memactor;
using namespace memactor::detail;
namespace json = boost::json;

/// One process's runtime: the real edge, flows and actors, all on the caller's scheduler.
class node final : public backend {
public:
  using reply = result<json::value>;

  node(caf::actor_system& system, config settings, std::shared_ptr<log_store> store,
       const std::function<void(const trace_event&)>& on_event)
      : env(std::move(settings), std::move(store)),
        actors(system, env, {.mode = threading::scheduled, .retrievers = 2, .consultants = 1}) {
    // A subscriber has a thread of its own, so the events are taken before they reach it.
    env.trace->connect([this, on_event](const trace_port::bus_message& message) {
      if (const auto* notice = std::get_if<trace_notice>(&message)) {
        env.trace->received();
        on_event(*notice->event);
      } else if (const auto* leave = std::get_if<trace_leave>(&message)) {
        leave->queue->close();
      }
    });
    interest_ = subscribe([](const trace_event&) {}, {});
  }

  void call(std::string_view op, const json::value& request, std::function<void(reply)> done) {
    auto decoded = decode_call(op, request);
    const auto& form = decoded.reply_form;
    call_untimed(std::move(decoded),
                 [&form, done = std::move(done)](const result<parcel>& outcome) {
                   done(outcome ? reply(encode(form, outcome->get())) : reply(outcome.error()));
                 });
  }

  /// Waiting for the actors takes the scheduler, so the run dismisses them itself.
  void close() override {}

  const config& settings() const override { return env.settings; }
  subscription subscribe(trace_callback callback, trace_filter filter) override {
    return env.trace->subscribe(std::move(callback), std::move(filter));
  }

  environment env;
  cast actors;

private:
  admission& gate() override { return *env.gate; }
  void serve(edge_call call, admitted pass, answer done) override {
    carry_out(std::move(call), std::move(pass), std::move(done));
  }

  detached_task carry_out(edge_call call, admitted pass, answer done) {
    flow context(env, call.op, call.options, pass.until, pass.body);
    auto outcome = co_await outcome_of(call.perform(context, call.request.get()));
    done(std::move(outcome), std::move(pass.allowed));
  }

  subscription interest_;
};

} // namespace simulation
