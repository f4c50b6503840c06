#pragma once

#include "core/read/reader.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

/// Packs a bank's items into a budget: pinned ones, those asked for, then by trust and recency.
context_reply pack_items(const reader& bank, const context_request& request);

} // namespace memactor::detail
