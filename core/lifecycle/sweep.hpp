#pragma once

#include "core/read/reader.hpp"
#include "core/write/items.hpp"

#include <memactor/upkeep.hpp>

namespace memactor::detail {

/// What a sweep found in a view. The ledger takes each part only if it still applies.
struct sweep_proposal {
  bank_id bank = 0;
  std::vector<seq_t> expired;
  std::vector<seq_t> stale;
  std::vector<item_draft> merges;
  /// Each idle session's number, and its last turn.
  std::vector<std::pair<seq_t, seq_t>> idle{};

  bool empty() const { return expired.empty() && stale.empty() && merges.empty() && idle.empty(); }
};

sweep_proposal propose_sweep(const reader& bank, bool consolidate);
void accept_sweep(transaction& writing, const sweep_proposal& proposal);

} // namespace memactor::detail
