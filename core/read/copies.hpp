#pragma once

// Drafting copies of items for another bank.

#include "core/read/reader.hpp"
#include "core/write/forks.hpp"

namespace memactor::detail {

/// Whether the store still has this record's payload.
using existence_test = std::function<bool(const record_address&)>;

/// The drafts of a `copy`. Fails with `not_found` or `too_large`.
std::vector<item_draft> draft_copies(const reader& bank, std::span<const std::string> ids,
                                     const existence_test& exists);

/// Copies all that the reader shows. Fails with `not_found` or `too_large`.
fork_plan plan_fork(const reader& bank, const existence_test& exists);

} // namespace memactor::detail
