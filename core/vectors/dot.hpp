#pragma once

#include <cstddef>

namespace memactor::detail {

/// Uses the widest SIMD instructions that this processor has.
float dot_product(const float* a, const float* b, std::size_t size);

} // namespace memactor::detail
