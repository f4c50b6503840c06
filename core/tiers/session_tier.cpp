#include "core/tiers/session_tier.hpp"

namespace memactor::detail {

void session_tier::advance(const bank_state& state, seq_t first) {
  for (auto seq = first; seq <= state.head(); ++seq) {
    const auto& added = state.at(seq);
    if (added.session == 0 || (!is_turn(added.type) && added.type != record_type::prompt)) {
      continue;
    }
    auto& history = histories_.edit(added.session);
    (is_turn(added.type) ? history.turns : history.prompts).push_back(seq);
  }
}

} // namespace memactor::detail
