#include "core/vectors/dot.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/vectors/dot.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace memactor::detail::HWY_NAMESPACE {

float dot_lanes(const float* a, const float* b, std::size_t size) {
  namespace simd = hwy::HWY_NAMESPACE;
  const simd::ScalableTag<float> tag;
  const auto lanes = simd::Lanes(tag);
  auto even = simd::Zero(tag);
  auto odd = simd::Zero(tag);
  std::size_t at = 0;
  for (; at + 2 * lanes <= size; at += 2 * lanes) {
    even = simd::MulAdd(simd::LoadU(tag, a + at), simd::LoadU(tag, b + at), even);
    odd = simd::MulAdd(simd::LoadU(tag, a + at + lanes), simd::LoadU(tag, b + at + lanes), odd);
  }
  auto sum = simd::GetLane(simd::SumOfLanes(tag, simd::Add(even, odd)));
  for (; at < size; ++at) {
    sum += a[at] * b[at];
  }
  return sum;
}

} // namespace memactor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace memactor::detail {

HWY_EXPORT(dot_lanes);

float dot_product(const float* a, const float* b, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(dot_lanes)(a, b, size);
}

} // namespace memactor::detail
#endif
