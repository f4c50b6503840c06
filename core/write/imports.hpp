#pragma once

#include "core/write/items.hpp"

namespace memactor::detail {

std::vector<item_draft> draft_imports(const import_items_request& request, const config& settings);

/// Adds the items in order, and promotes those that were in the semantic tier where they came from.
void add_imports(transaction& writing, const import_items_request& request,
                 std::span<const item_draft> drafts);

} // namespace memactor::detail
