// Starting to load memory that will be needed soon, so that several waits overlap.
#pragma once

#include <string_view>

namespace memactor::detail {

inline constexpr std::size_t cache_line_bytes = 64;

/// The address need not be valid.
inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches for one without effect, and drops its calls.
  asm volatile("");
}

inline void prefetch_all(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += cache_line_bytes) {
    prefetch(&bytes[at]);
  }
}

} // namespace memactor::detail
