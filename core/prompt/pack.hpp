#pragma once

#include "core/prompt/additions.hpp"

namespace memactor::detail {

/// Packs a bank's items into a budget: pinned ones, those asked for, then by trust and recency.
/// With `recall`, only the pinned ones and those asked for.
context_reply pack_items(const addition_sources& sources, const context_request& request);

} // namespace memactor::detail
