#pragma once

// What is wrong with a bank's items: contradictions, duplicates and staleness.

#include "core/read/reader.hpp"

#include <memactor/upkeep.hpp>

namespace memactor::detail {

bool is_stale(const reader& bank, const entry& each);

/// The reader must include superseded versions, and have no other filter.
conflicts_reply find_conflicts(const reader& bank, const conflicts_request& request);

} // namespace memactor::detail
