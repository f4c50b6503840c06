// Sweeps and conflicts, on request and in the background.

#include "actors/flows/background.hpp"
#include "actors/flows/flows.hpp"
#include "core/codec/enums.hpp"
#include "core/lifecycle/sweep.hpp"
#include "core/write/controls.hpp"

namespace memactor::detail {

task<sweep_reply> perform(flow& context, const sweep_request& request) {
  const auto snapshot = co_await context.view(request.bank, agent_role::write);
  const bool consolidate = request.consolidate.value_or(context.env.settings.lifecycle.consolidate);
  const auto proposal = co_await context.read(
      snapshot, no_filter, [&](const reader& bank) { return propose_sweep(bank, consolidate); });
  const auto done =
      co_await context.write(request.bank, agent_role::write,
                             [&](transaction& writing) { accept_sweep(writing, proposal); });
  sweep_reply reply{{}, {}, ids_added(done), receipt_of(done)};
  for (auto seq = done.first; seq != 0 && seq <= done.last; ++seq) {
    if (const auto& added = done.state->at(seq); is_mark(added.type)) {
      (added.type == record_type::expire ? reply.expired : reply.stale) =
          cleared_ids(*done.state, done.rights, added.extra().refs);
    }
  }
  if (!reply.consolidated.empty() && !done.repeated) {
    auto event = context.event(trace_type::sweep, request.bank);
    event.transaction = reply.receipt.transaction;
    event.ids = reply.consolidated;
    event.counts["consolidated"] = reply.consolidated.size();
    context.env.trace->publish(std::move(event));
  }
  co_return reply;
}

task<conflicts_reply> perform(flow& context, const conflicts_request& request) {
  const auto snapshot = co_await context.view(request.bank);
  const item_filter all_versions{.include_superseded = true};
  auto reply = co_await context.read(
      snapshot, all_versions, [&](const reader& bank) { return find_conflicts(bank, request); });
  auto event = context.event(trace_type::conflicts, request.bank);
  for (const auto& conflict : reply.conflicts) {
    event.ids.insert(event.ids.end(), conflict.ids.begin(), conflict.ids.end());
    ++event.counts[std::string(word_for(conflict.type))];
  }
  co_await context.report_read(snapshot, event.ids);
  context.env.trace->publish(std::move(event));
  co_return reply;
}

detached_task sweep_banks(environment& env, [[maybe_unused]] permit allowed,
                          std::vector<std::string> banks) {
  for (auto bank = banks.begin(); bank != banks.end() && !env.gate->closed(); ++bank) {
    if (!env.tends(*bank)) {
      continue;
    }
    auto context = flow::background(env, "sweep");
    const sweep_request request{.bank = *bank};
    // A bank that cannot be swept now is tried again next time.
    co_await outcome_of(perform(context, request));
  }
}

detached_task resume_purges(environment& env, [[maybe_unused]] permit allowed) {
  co_await finish_purges(env);
}

detached_task write_read_log(environment& env, [[maybe_unused]] permit allowed) {
  const auto batch = env.reads.take();
  for (const auto& each : batch) {
    auto context = flow::background(env, "log_reads");
    const auto done =
        co_await outcome_of(context.write(each.first, agent_role::write, [&](transaction& writing) {
          for (const auto& read : each.second) {
            add_read_event(writing, read.op, read.agent, read.ids);
          }
        }));
    if (done) {
      env.reads.written(each.second);
    } else {
      env.reads.put_back(each.first, each.second);
    }
  }
}

} // namespace memactor::detail
