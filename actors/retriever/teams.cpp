// Queries for watchers, claims and transactions.

#include "actors/retriever/queries.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/tasks.hpp"

namespace memactor::detail {

template <>
watch_reply answer(const query_sources& from, const watch_query& asked) {
  return items_after(from.read(with_superseded(asked.filter), asked.after + 1), asked.after,
                     asked.limit);
}

template <>
task_shortlist answer(const query_sources& from, const shortlist_query& asked) {
  return shortlist_tasks(from.read(asked.filter, asked.first_open), asked.first_open);
}

template <>
std::optional<item> answer(const query_sources& from, const claimed_item_query& asked) {
  const auto bank = from.read(with_superseded({.max_sensitivity = sensitivity_level::restricted,
                                               .at = asked.claim,
                                               .mask_secrets = asked.mask_secrets}));
  const auto seq = bank.state().claimed_item(asked.claim);
  return bank.shows(seq) ? bank.read(seq) : std::nullopt;
}

template <>
tasks_reply answer(const query_sources& from, const tasks_query& asked) {
  return list_tasks(from.read(), asked.request);
}

template <>
std::vector<seq_t> answer(const query_sources& from, const step_ends_query& asked) {
  std::vector<seq_t> ends(asked.steps, asked.first - 1);
  for (auto seq = asked.first; seq <= asked.last; ++seq) {
    const auto step = from.shared.records.load(asked.bank, seq)->head.step;
    ends[std::min<std::size_t>(step, ends.size() - 1)] = seq;
  }
  for (std::size_t step = 1; step < ends.size(); ++step) {
    ends[step] = std::max(ends[step], ends[step - 1]);
  }
  return ends;
}

template <>
std::vector<std::string> answer(const query_sources& from, const originals_query& asked) {
  std::vector<std::string> ids;
  for (auto seq = asked.first; seq <= asked.last; ++seq) {
    if (const auto original = from.shared.records.load(asked.bank, seq)->head.copied_from;
        original.bank != 0) {
      ids.push_back(item_id(original.bank, original.seq));
    }
  }
  return ids;
}

} // namespace memactor::detail
