#pragma once

#include <cstddef>
#include <cstdint>

namespace memactor::detail {

/// Widths must be a multiple of this.
inline constexpr std::size_t dot_step = 32;

/// The dot product of `query` with each of `count` rows. Uses the widest SIMD instructions that
/// this processor has.
void dot_products(const std::int16_t* query, const std::int8_t* rows, std::size_t width,
                  std::size_t count, std::int32_t* products);

} // namespace memactor::detail
