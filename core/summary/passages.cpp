// The texts that a summary is written from.

#include "core/ledger/ids.hpp"
#include "core/search/document.hpp"
#include "core/summary/plan.hpp"
#include "core/write/messages.hpp"

#include <map>

namespace memactor::detail {

passage passage_of(const bank_state& state, const record& full) {
  const auto& body = full.body.value();
  auto id = item_id(state.id, full.head.seq);
  if (full.head.type != record_type::message) {
    return {full.head.type == record_type::summary ? "" : body.source, searchable_text(body), false,
            std::move(id)};
  }
  auto parsed = parse_stored(state, full);
  const auto role = parsed.role;
  return {std::string(to_string(role)), body.text, role == message_role::tool, std::move(id),
          std::move(parsed)};
}

std::optional<std::vector<passage>> passages_for(const reader& bank, const compaction_plan& plan,
                                                 const planned_summary& summary) {
  const auto& state = bank.state();
  const std::function<seq_t(const planned_summary&)> start_of =
      [&](const planned_summary& planned) {
        auto start = planned.planned_sources.empty()
                         ? max_seq
                         : start_of(plan.summaries[planned.planned_sources.front()]);
        for (const auto seq : planned.stored_sources) {
          start = std::min(start, position_of(state, seq));
        }
        return start;
      };
  std::multimap<seq_t, passage> ordered;
  for (const auto seq : summary.stored_sources) {
    const auto full = bank.load(seq);
    if (!full) {
      return std::nullopt;
    }
    ordered.emplace(position_of(state, seq), passage_of(state, *full));
  }
  for (const auto index : summary.planned_sources) {
    const auto& child = plan.summaries[index];
    if (!child.written) {
      return std::nullopt;
    }
    ordered.emplace(start_of(child), passage{"", child.written->text});
  }
  std::vector<passage> passages;
  passages.reserve(ordered.size());
  for (auto& each : ordered) {
    passages.push_back(std::move(each.second));
  }
  return passages;
}

} // namespace memactor::detail
