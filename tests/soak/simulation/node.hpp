#pragma once

#include "actors/edge.hpp"
#include "actors/spawn.hpp"
#include "core/codec/shape.hpp"

namespace simulation {

using namespace memactor;
using namespace memactor::detail;
namespace json = boost::json;

/// One process's runtime: the real edge, flows and actors, all on the caller's scheduler.
class node final : public backend, public switchboard {
public:
  using reply = result<json::value>;

  node(caf::actor_system& system, config settings, std::shared_ptr<log_store> store,
       const std::function<void(const trace_event&)>& on_event)
      : env(std::move(settings), std::move(store)),
        writer(spawn_writer(system, env, threading::scheduled)),
        consultant(spawn_retriever(system, threading::scheduled)),
        retrievers_{spawn_retriever(system, threading::scheduled),
                    spawn_retriever(system, threading::scheduled)},
        directory_(spawn_directory(system, env, writer)),
        compressor_(spawn_compressor(system, env)),
        sweeper_(spawn_sweeper(system, env, directory_.actor)) {
    env.actors = this;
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

  /// For when no work is left. The actors end as the scheduler runs.
  void close() override {
    stop(sweeper_);
    stop(compressor_);
    tell(directory_.actor, retire{});
  }

  const config& settings() const override { return env.settings; }
  subscription subscribe(trace_callback callback, trace_filter filter) override {
    return env.trace->subscribe(std::move(callback), std::move(filter));
  }

  void send(write_ptr order) override { directory_.route_write(std::move(order)); }
  void send(view_order_ptr order) override { directory_.route_view(std::move(order)); }
  void send(compact_order_ptr order) override { tell(compressor_, std::move(order)); }
  void to_writer(chore work) override { tell(writer, std::move(work)); }
  void to_consultant(chore work) override { tell(consultant, std::move(work)); }
  void to_retriever(chore work) override { tell(retrievers_[++turn_ % 2], std::move(work)); }

  environment env;
  const writer_actor writer;
  const retriever_actor consultant;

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

  std::array<retriever_actor, 2> retrievers_;
  running_directory directory_;
  compressor_actor compressor_;
  sweeper_actor sweeper_;
  subscription interest_;
  std::size_t turn_ = 0;
};

} // namespace simulation
