// Storing the summaries of a plan, in a bank that may have changed since.

#include "core/ledger/ids.hpp"
#include "core/summary/plan.hpp"
#include "core/write/items.hpp"

namespace memactor::detail {
namespace {

/// Takes out the stopgaps that a plan redoes. False, with nothing done, unless it can redo them
/// all.
bool retire_stopgaps(transaction& writing, const compaction_plan& plan) {
  const auto& state = writing.state();
  std::vector<seq_t> replaced;
  for (const auto& each : plan.summaries) {
    if (each.replaces != 0) {
      if (!each.written || each.written->writer == summary_writer::stopgap ||
          !state.at(each.replaces).stands_at(writing.now())) {
        return false;
      }
      replaced.push_back(each.replaces);
    }
  }
  sort_unique(replaced);
  const auto folded_since = [&](seq_t seq) {
    return state.at(seq).covered_by != 0 &&
           !std::ranges::binary_search(replaced, state.at(seq).covered_by);
  };
  if (std::ranges::any_of(replaced, folded_since)) {
    return false;
  }
  if (!replaced.empty()) {
    writing.add({.type = record_type::supersede, .refs = std::move(replaced)});
  }
  return true;
}

} // namespace

void accept_summaries(transaction& writing, const compaction_plan& plan, const config& settings) {
  const auto& state = writing.state();
  if (state.id != plan.bank || !retire_stopgaps(writing, plan)) {
    return;
  }
  const auto open = [&](seq_t seq) {
    return seq != 0 && state.at(seq).stands_at(writing.now()) && state.at(seq).covered_by == 0;
  };
  std::vector<seq_t> added(plan.summaries.size());
  for (std::size_t index = 0; index < added.size(); ++index) {
    const auto& planned = plan.summaries[index];
    auto sources = planned.stored_sources;
    for (const auto child : planned.planned_sources) {
      sources.push_back(added[child]);
    }
    if (!planned.written || !std::ranges::all_of(sources, open)) {
      continue;
    }
    const auto earliest =
        std::ranges::min(sources, {}, [&](seq_t seq) { return state.at(seq).time; });
    added[index] =
        add_item(writing, {.type = record_type::summary,
                           .body = {.text = planned.written->text,
                                    .source = "memactor",
                                    .session = plan.session,
                                    .tokens = planned.written->tokens,
                                    .counter = counter_id(settings.tokens),
                                    .traits = static_cast<std::uint32_t>(planned.written->writer)},
                           .usual_trust = trust_level::inferred,
                           .sensitivity = sensitivity_level::public_,
                           .time = state.at(earliest).time,
                           .derived_from = item_ids(state.id, sources)});
  }
}

} // namespace memactor::detail
