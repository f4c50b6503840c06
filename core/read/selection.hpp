#pragma once

// Finding all that is held about someone, to export or to erase it.

#include "core/read/reader.hpp"

#include <memactor/undo.hpp>

namespace memactor::detail {

/// The records that a forget's `matching` selects, hidden ones too, ascending. A pattern that
/// stands alone also selects the logged events that hold it.
std::vector<seq_t> select_to_erase(const reader& bank, const item_selection& matching);

/// One bank's part of a page of `export_items`.
list_reply export_page(const reader& bank, const item_selection& matching,
                       const page_options& page);

/// The items that expired at or before this time, and still have their payloads.
std::vector<seq_t> expired_by(const bank_state& state, timestamp time);

secrets_reply find_secrets(const reader& bank, const secrets_request& request);

} // namespace memactor::detail
