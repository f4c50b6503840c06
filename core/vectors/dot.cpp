#include "core/vectors/dot.hpp"

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/vectors/dot.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace memactor::detail::HWY_NAMESPACE {

void dot_lanes(const std::int16_t* query, const std::int8_t* rows, std::size_t width,
               std::size_t count, std::int32_t* products) {
  namespace simd = hwy::HWY_NAMESPACE;
  const simd::CappedTag<std::int16_t, dot_step> shorts;
  const simd::Rebind<std::int8_t, decltype(shorts)> bytes;
  const simd::Repartition<std::int32_t, decltype(shorts)> sums;
  for (std::size_t row = 0; row < count; ++row) {
    auto sum = simd::Zero(sums);
    auto other_sum = simd::Zero(sums);
    for (std::size_t at = 0; at < width; at += simd::Lanes(shorts)) {
      const auto stored = simd::PromoteTo(shorts, simd::LoadU(bytes, rows + row * width + at));
      sum = simd::ReorderWidenMulAccumulate(sums, stored, simd::LoadU(shorts, query + at), sum,
                                            other_sum);
    }
    products[row] = simd::GetLane(simd::SumOfLanes(sums, simd::Add(sum, other_sum)));
  }
}

} // namespace memactor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace memactor::detail {

HWY_EXPORT(dot_lanes);

void dot_products(const std::int16_t* query, const std::int8_t* rows, std::size_t width,
                  std::size_t count, std::int32_t* products) {
  HWY_DYNAMIC_DISPATCH(dot_lanes)(query, rows, width, count, products);
}

} // namespace memactor::detail
#endif
