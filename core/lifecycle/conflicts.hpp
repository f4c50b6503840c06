#pragma once

// What is wrong with a bank's items: contradictions, duplicates and staleness.

#include "core/read/census.hpp"
#include "core/search/likeness.hpp"

#include <memactor/upkeep.hpp>

namespace memactor::detail {

bool is_stale(const reader& bank, const entry& each);

/// A merge is not merged again, or a second sweep would change what the first made. A note with an
/// `external_id` is its caller's to keep, and a merge would unmask a copied message.
bool is_loose_note(const entry& each);
std::vector<note_sketch> sketch_loose_notes(const reader& bank, const run_summaries& runs);

/// The reader must include superseded versions, and have no other filter.
conflicts_reply find_conflicts(const reader& bank, const conflicts_request& request);

} // namespace memactor::detail
