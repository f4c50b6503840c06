#pragma once

#include <cstddef>

namespace memactor::detail {

/// Whether a tenant may hold `own` of something, when `all` of `capacity` would then be taken. It
/// may hold four times what stays free: one alone gets four fifths, and however many want more,
/// there is room for a newcomer.
constexpr bool is_fair_share(std::size_t own, std::size_t all, std::size_t capacity) {
  constexpr std::size_t times_free = 4;
  return all <= capacity && own <= times_free * (capacity - all);
}

} // namespace memactor::detail
