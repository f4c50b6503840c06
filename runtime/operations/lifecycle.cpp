// Finding and marking what is stale, expired or said twice.

#include "runtime/operations/operation.hpp"

namespace memactor::detail {

task<sweep_reply> perform(call_context& context, sweep_request request) {
  sweep_bank_request sweeping{
      context.from(), request.bank,
      request.consolidate.value_or(context.settings().lifecycle.consolidate)};
  co_return co_await context.ask(std::move(sweeping));
}

FIELDS(sweep_reply, NEED(expired, "The ids of the newly expired items"),
       NEED(stale, "The ids of the newly stale items"),
       NEED(consolidated, "The ids of the merged notes that it made"),
       RARE(erased, "The ids of the expired items that retention erased"), FLAT(receipt))
OPERATION(sweep, "Mark expired and stale items, and merge like notes", write, with_key, NEED(bank),
          RARE(consolidate), FLAT(call))

task<conflicts_reply> perform(call_context& context, conflicts_request request) {
  const auto snapshot = co_await context.view(request.bank);
  conflicts_query search{std::move(request)};
  auto reply = co_await context.retrieve(std::move(search), snapshot);
  auto event = context.event(trace_type::conflicts, snapshot.name);
  for (const auto& conflict : reply.conflicts) {
    event.ids.insert(event.ids.end(), conflict.ids.begin(), conflict.ids.end());
    ++event.counts[std::string(word_for(conflict.type))];
  }
  co_await context.report_read(snapshot, event.ids);
  context.shared().trace->publish(std::move(event));
  co_return reply;
}

FIELDS(conflict_info, NEED(type, "The kind of conflict"),
       NEED(ids, "The items. If one prevails, it comes first"), RARE(truncated))
FIELDS(conflicts_reply, NEED(conflicts, "What was found"), NEED(health, "From 0 to 100"),
       MAY(cursor))
OPERATION(conflicts, "Find duplicates, contradictions and stale items", read, always, NEED(bank),
          FLAT(page), FLAT(call))

} // namespace memactor::detail
