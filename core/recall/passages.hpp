#pragma once

// A long item is ranked by the passage that best matches, and can be returned as that passage.

#include "core/recall/pool.hpp"

namespace memactor::detail {

/// Whether an item is long enough to be searched by passage.
bool has_passages(const entry& item);

/// Nothing for an item that is short, or whose content is an object.
std::optional<text_passage> best_passage(const reader& bank, const record& full,
                                         const question& asked);

/// Lets the long candidates earn each term's weight as their best passages would.
void match_by_passage(candidate_pool& pool);

} // namespace memactor::detail
