#pragma once

#include "core/read/reader.hpp"

namespace memactor::detail {

/// The current fact that has replaced what an older note or message says, or 0. Nothing links the
/// two, so this goes by their words. `query` is what found the item: one that also answers
/// something that the fact does not is not replaced.
seq_t fact_that_replaces(const reader& bank, const item& said, std::string_view query);

} // namespace memactor::detail
