#pragma once

#include "core/read/reader.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

/// Packs a bank's items into a budget: pinned ones first, then by trust, then by recency.
context_reply pack_items(const reader& bank, const context_request& request);

} // namespace memactor::detail
