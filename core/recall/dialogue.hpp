#pragma once

// The turns around an item.

#include "core/read/reader.hpp"

namespace memactor::detail {

/// A turn above the reader's clearance takes no place in its session, or scores would tell of it.
bool leaves_no_gap(const reader& bank, seq_t seq);

/// Whether an item is a turn next to one by another speaker.
bool in_dialogue(const reader& bank, seq_t seq);

/// The turn so many places after this one in its session, or before it. 0 if there is none.
seq_t turn_at(const reader& bank, seq_t seq, int offset);

} // namespace memactor::detail
