#pragma once

// A message that the runtime made, such as a preview or a hand-over, is kept as a recipe: places in
// the stored items that it was made from, and the runtime's own words between them. The recipe is
// encrypted with those items' salts, so erasing any of them makes it unreadable for good.

#include "core/ledger/record.hpp"

namespace memactor::detail {

/// `check` must differ between any two texts that have the same sources. No source may be erased.
std::string make_recipe(std::string_view text, std::span<const record_ptr> sources,
                        std::uint64_t check);

/// Fails with `corrupt` unless the sources and the check are those that it was made with.
std::string follow_recipe(std::string_view recipe, std::span<const record_ptr> sources,
                          std::uint64_t check);

} // namespace memactor::detail
