// A place in the store's log counts every tenant's writes, so an agent gets it encrypted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace memactor::detail {

/// A client that compares cursors as numbers reads every one as 0.
inline constexpr std::string_view sealed_mark = "0c";

/// The same for the same place and salt.
std::string seal_position(std::uint64_t position, std::string_view salt);

inline bool is_sealed_position(std::string_view text) { return text.starts_with(sealed_mark); }

/// Nothing unless `seal_position` made it with this salt.
std::optional<std::uint64_t> unseal_position(std::string_view text, std::string_view salt);

} // namespace memactor::detail
