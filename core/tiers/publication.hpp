#pragma once

#include "core/ledger/bank_state.hpp"

namespace memactor::detail {

/// Committed records on their way from a ledger to its tiers.
struct publication {
  /// The state after the last of them.
  state_ptr state;
  std::vector<record_ptr> records;

  seq_t first() const { return state->head() + 1 - static_cast<seq_t>(records.size()); }
};

/// The records from `first` on, and the older ones whose standing or tier they may have changed.
std::vector<seq_t> touched_since(const bank_state& state, seq_t first);

} // namespace memactor::detail
