// A place in the store's log counts every tenant's writes, so an agent gets it encrypted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace memactor::detail {

/// The same for the same place and salt.
std::string seal_position(std::uint64_t position, std::string_view salt);

inline bool is_sealed_position(std::string_view text) { return text.starts_with('c'); }

/// Nothing unless `seal_position` made it with this salt.
std::optional<std::uint64_t> unseal_position(std::string_view text, std::string_view salt);

} // namespace memactor::detail
