#include "core/tiers/view.hpp"

#include "core/ledger/lineage.hpp"

#include <map>
#include <set>

namespace memactor::detail {

memory_tier bank_view::tier_of(seq_t seq) const {
  const auto& subject = state->at(seq);
  if (subject.session == 0 || !is_turn(subject.type) || subject.marks.promoted ||
      subject.covered_by != 0 || seq < state->sessions[subject.session].closed_at) {
    return memory_tier::semantic;
  }
  return std::ranges::binary_search(windows[subject.session].members, seq) ? memory_tier::working
                                                                           : memory_tier::session;
}

std::size_t bank_view::bytes() const {
  std::size_t total = state->entries.size() * sizeof(entry);
  for (const auto& part : *index) {
    total += part->bytes();
  }
  return total;
}

std::vector<tier_move> moves_between(const bank_view& before, const bank_view& after) {
  const auto& state = *after.state;
  const auto old_head = before.state->head();
  auto suspects = touched_since(state, old_head + 1);
  std::set<seq_t> sessions;
  for (const auto seq : suspects) {
    sessions.insert(state.at(seq).session);
  }
  const auto suspect = [&](const auto& seqs) {
    suspects.insert(suspects.end(), seqs.begin(), seqs.end());
  };
  for (const auto session : sessions) {
    suspect(before.windows[session].members);
    suspect(after.windows[session].members);
    if (before.state->sessions[session].closed_at != state.sessions[session].closed_at) {
      suspect(after.histories[session].turns);
    }
  }
  sort_unique(suspects);

  std::map<std::pair<memory_tier, memory_tier>, std::vector<seq_t>> routes;
  for (const auto seq : suspects) {
    const auto& turn = state.at(seq);
    if (turn.session != 0 && is_turn(turn.type) && turn.standing()) {
      const auto from = seq > old_head ? memory_tier::working : before.tier_of(seq);
      if (const auto to = after.tier_of(seq); to != from) {
        routes[{from, to}].push_back(seq);
      }
    }
  }
  std::vector<tier_move> moves;
  moves.reserve(routes.size());
  for (auto& [route, seqs] : routes) {
    moves.push_back({route.first, route.second, std::move(seqs)});
  }
  return moves;
}

} // namespace memactor::detail
