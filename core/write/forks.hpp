#pragma once

#include "core/write/items.hpp"

namespace memactor::detail {

/// The first records of a new bank. The draft at index `n` becomes record `n + 1`, and the drafts
/// name each other by those numbers.
struct fork_plan {
  std::vector<item_draft> drafts{};
  std::vector<seq_t> promoted{};
  /// A record of each session that is closed.
  std::vector<seq_t> closed{};
};

/// Fails with `conflict` if the bank has records.
void add_fork(transaction& writing, const fork_plan& plan);

} // namespace memactor::detail
