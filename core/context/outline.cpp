#include "core/context/outline.hpp"

#include "core/ledger/lineage.hpp"
#include "core/summary/plan.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// Visits from `tops` down, and goes beneath a summary wherever `opens` says so. The graph can be
/// as deep as the session is long, so this does not recurse.
std::vector<seq_t> descend(const bank_state& state, std::vector<seq_t> tops,
                           const std::function<bool(seq_t)>& opens) {
  std::vector<seq_t> reached;
  while (!tops.empty()) {
    const auto seq = tops.back();
    tops.pop_back();
    if (const auto& top = state.at(seq); top.type == record_type::summary && opens(seq)) {
      tops.insert(tops.end(), top.extra().refs.begin(), top.extra().refs.end());
    } else {
      reached.push_back(seq);
    }
  }
  std::ranges::sort(reached, {}, [&](seq_t seq) { return position_of(state, seq); });
  return reached;
}

std::vector<seq_t> roots_of(const reader& bank, const session_history& history) {
  if (bank.head() == bank.state().head()) {
    return {history.roots.begin(), history.roots.end()};
  }
  // The past is shown from its turns alone.
  return {history.turns.begin(),
          std::upper_bound(history.turns.begin(), history.turns.end(), bank.head())};
}

} // namespace

session_outline outline_session(const reader& bank, seq_t frontier, seq_t spared_turn) {
  const auto& state = bank.state();
  const auto& history = bank.view().histories[bank.session()];
  session_outline outline;

  std::vector<seq_t> turns;
  for (const auto seq :
       descend(state, roots_of(bank, history), [&](seq_t summary) { return summary > frontier; })) {
    if (state.at(seq).type != record_type::summary) {
      turns.push_back(seq);
    } else if (bank.shows(seq)) {
      outline.summaries.push_back({seq});
    } else if (auto beneath =
                   descend(state, {seq}, [&](seq_t summary) { return !bank.shows(summary); });
               std::erase_if(beneath, [&](seq_t each) { return !bank.shows(each); }),
               !beneath.empty()) {
      outline.summaries.push_back({seq, std::move(beneath)});
    }
  }
  const auto unfolded = turns;
  for (auto index = history.turns.size(); index-- > 0 && outline.anchor == 0;) {
    const auto seq = history.turns[index];
    outline.anchor =
        message_traits::of(state.at(seq)).role == message_role::user && bank.shows(seq) ? seq : 0;
  }
  turns.insert(turns.end(), {outline.anchor, spared_turn});
  for (const auto seq : bank.view().windows[bank.session()].pinned) {
    if (!message_traits::of(state.at(seq)).preamble) {
      turns.push_back(seq);
    }
  }
  sort_unique(turns);
  std::erase_if(turns, [&](seq_t seq) { return bank.see(seq) == sight::hidden; });

  for (const auto seq : turns) {
    const auto& turn = state.at(seq);
    if (outline.units.empty() ||
        !continues_unit(state.at(outline.units.back().turns.back()), turn)) {
      outline.units.push_back({.folded = !std::ranges::binary_search(unfolded, seq)});
    }
    auto& unit = outline.units.back();
    unit.turns.push_back(seq);
    unit.pinned = unit.pinned || (turn.marks.pinned && bank.shows(seq));
    unit.verified = unit.verified || (turn.trust == trust_level::verified && bank.shows(seq));
  }
  return outline;
}

std::vector<seq_t> originals_beneath(const bank_state& state, seq_t seq) {
  return descend(state, {seq}, [](seq_t) { return true; });
}

} // namespace memactor::detail
