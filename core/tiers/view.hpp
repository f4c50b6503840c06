#pragma once

#include "core/search/bm25.hpp"
#include "core/tiers/session_tier.hpp"
#include "core/tiers/working_tier.hpp"

namespace memactor::detail {

class bank_vectors;
class census;
class duplicate_finder;

/// An immutable picture of a bank, with all three tiers at one sequence number.
struct bank_view {
  state_ptr state;
  window_table windows;
  history_table histories;
  std::shared_ptr<const search_index> index;
  /// These three parts change: all views of a live bank share them.
  std::shared_ptr<bank_vectors> vectors{};
  std::shared_ptr<census> counts{};
  std::shared_ptr<duplicate_finder> duplicates{};

  memory_tier tier_of(seq_t seq) const;
  /// Roughly how much memory it holds.
  std::size_t bytes() const;
};
using view_ptr = std::shared_ptr<const bank_view>;

struct tier_move {
  memory_tier from;
  memory_tier to;
  std::vector<seq_t> seqs;
};

/// The items that changed tier between two views. A new turn starts in the working tier.
std::vector<tier_move> moves_between(const bank_view& before, const bank_view& after);

} // namespace memactor::detail
