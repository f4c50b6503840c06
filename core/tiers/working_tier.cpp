#include "core/tiers/working_tier.hpp"

#include "core/ledger/lineage.hpp"

#include <map>

namespace memactor::detail {

void working_tier::advance(const bank_state& state, seq_t first) {
  // In the order of the log, so that filling them all reads the entries once through.
  std::map<seq_t, std::vector<seq_t>> pinned_by_session;
  seq_t last_session = 0;
  for (const auto seq : touched_since(state, first)) {
    const auto& touched = state.at(seq);
    if (touched.session == 0 || (std::exchange(last_session, touched.session) == touched.session &&
                                 !touched.marks.pinned)) {
      continue;
    }
    auto& pinned = pinned_by_session.try_emplace(touched.session, windows_[touched.session].pinned)
                       .first->second;
    if (touched.marks.pinned && is_turn(touched.type)) {
      pinned.push_back(seq);
    }
  }
  for (auto& [session, pinned] : pinned_by_session) {
    windows_.edit(session) = fill(state, session, std::move(pinned));
  }
}

window working_tier::fill(const bank_state& state, seq_t session, std::vector<seq_t> pinned) const {
  const auto& bounds = state.sessions[session];
  sort_unique(pinned);
  std::erase_if(pinned, [&](seq_t seq) { return !state.at(seq).marks.pinned; });
  window filled{{}, std::move(pinned)};
  std::uint64_t tokens = 0;
  for (const auto seq : filled.pinned) {
    if (seq > bounds.closed_at && state.at(seq).standing()) {
      filled.members.push_back(seq);
      tokens += state.at(seq).tokens;
    }
  }
  // A turn that was promoted keeps its place here, or it would draw an older one back in.
  const auto floor = std::max(bounds.closed_at, bounds.cleared_at);
  for (auto seq = bounds.last_turn; seq > floor; seq = state.at(seq).previous) {
    const auto& turn = state.at(seq);
    if (!turn.standing() || turn.marks.pinned) {
      continue;
    }
    tokens += turn.tokens;
    if (filled.members.size() >= limits_.max_items || tokens > limits_.max_tokens) {
      break;
    }
    filled.members.push_back(seq);
  }
  std::ranges::reverse(filled.members);
  if (!std::ranges::is_sorted(filled.members)) {
    std::ranges::sort(filled.members);
  }
  filled.members.shrink_to_fit();
  return filled;
}

} // namespace memactor::detail
