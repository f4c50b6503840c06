#include "providers/local/kernels.hpp"

#include <cmath>

// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "providers/local/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace memactor::detail::HWY_NAMESPACE {

using namespace hwy::HWY_NAMESPACE;
using floats = CappedTag<float, kernel_step>;

/// Beyond this, a power of e does not fit a float.
constexpr float largest_exponent = 80;

byte_scale quantise_lanes(std::span<const float> row, std::uint8_t* bytes) {
  const floats tag;
  auto least = LoadU(tag, row.data());
  auto most = least;
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto values = LoadU(tag, &row[at]);
    least = Min(least, values);
    most = Max(most, values);
  }
  least = MinOfLanes(tag, least);
  const auto range = GetLane(MaxOfLanes(tag, most)) - GetLane(least);
  const auto factor = Set(tag, range > 0 ? 255 / range : 0);
  const Rebind<std::uint8_t, floats> byte_tag;
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto rounded = NearestInt(Mul(Sub(LoadU(tag, &row[at]), least), factor));
    StoreU(DemoteTo(byte_tag, rounded), byte_tag, bytes + at);
  }
  return {GetLane(least), range / 255};
}

void dequantise_lanes(const std::int32_t* products, byte_scale input, output_terms terms,
                      std::span<float> row) {
  const floats tag;
  const RebindToSigned<floats> whole_tag;
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto product = ConvertTo(tag, LoadU(whole_tag, products + at));
    const auto scale = Mul(Set(tag, input.step), LoadU(tag, terms.scales + at));
    const auto offset =
        MulAdd(Set(tag, input.least), LoadU(tag, terms.sums + at), LoadU(tag, terms.biases + at));
    StoreU(MulAdd(product, scale, offset), tag, &row[at]);
  }
}

/// By the usual approximation, x * sigmoid(a * x + b * x^3), which is within 0.0005 of it.
void gelu_lanes(std::span<float> row) {
  const floats tag;
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto x = LoadU(tag, &row[at]);
    const auto power = Mul(x, MulAdd(Mul(x, x), Set(tag, -0.0713548F), Set(tag, -1.5957691F)));
    const auto bounded = Clamp(power, Set(tag, -largest_exponent), Set(tag, largest_exponent));
    StoreU(Div(x, Add(Set(tag, 1), Exp(tag, bounded))), tag, &row[at]);
  }
}

void softmax_lanes(std::span<float> row) {
  // Smaller weights would make subnormal products, on which processors are slow.
  constexpr float least_exponent = -40;
  const floats tag;
  auto most = LoadU(tag, row.data());
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    most = Max(most, LoadU(tag, &row[at]));
  }
  most = MaxOfLanes(tag, most);
  auto sum = Zero(tag);
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto power = Exp(tag, Max(Sub(LoadU(tag, &row[at]), most), Set(tag, least_exponent)));
    StoreU(power, tag, &row[at]);
    sum = Add(sum, power);
  }
  const auto factor = Div(Set(tag, 1), SumOfLanes(tag, sum));
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    StoreU(Mul(LoadU(tag, &row[at]), factor), tag, &row[at]);
  }
}

void normalise_lanes(std::span<float> row, const float* residual, const float* gains,
                     const float* biases, float epsilon) {
  const floats tag;
  const auto size = static_cast<float>(row.size());
  auto sum = Zero(tag);
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto added = Add(LoadU(tag, &row[at]), LoadU(tag, residual + at));
    StoreU(added, tag, &row[at]);
    sum = Add(sum, added);
  }
  const auto mean = Div(SumOfLanes(tag, sum), Set(tag, size));
  auto squares = Zero(tag);
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto centred = Sub(LoadU(tag, &row[at]), mean);
    squares = MulAdd(centred, centred, squares);
  }
  const auto factor = Set(tag, 1 / std::sqrt(GetLane(SumOfLanes(tag, squares)) / size + epsilon));
  for (std::size_t at = 0; at < row.size(); at += Lanes(tag)) {
    const auto normal = Mul(Sub(LoadU(tag, &row[at]), mean), factor);
    StoreU(MulAdd(normal, LoadU(tag, gains + at), LoadU(tag, biases + at)), tag, &row[at]);
  }
}

void widen_lanes(std::span<const std::uint16_t> halves, float* values) {
  const CappedTag<float, 1> tag;
  const CappedTag<std::uint16_t, 1> bits_tag;
  const CappedTag<hwy::float16_t, 1> half_tag;
  for (std::size_t at = 0; at < halves.size(); ++at) {
    StoreU(PromoteTo(tag, BitCast(half_tag, LoadU(bits_tag, &halves[at]))), tag, values + at);
  }
}

} // namespace memactor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace memactor::detail {

HWY_EXPORT(quantise_lanes);
HWY_EXPORT(dequantise_lanes);
HWY_EXPORT(gelu_lanes);
HWY_EXPORT(softmax_lanes);
HWY_EXPORT(normalise_lanes);
HWY_EXPORT(widen_lanes);

byte_scale quantise(std::span<const float> row, std::uint8_t* bytes) {
  return HWY_DYNAMIC_DISPATCH(quantise_lanes)(row, bytes);
}

void dequantise(const std::int32_t* products, byte_scale input, output_terms terms,
                std::span<float> row) {
  HWY_DYNAMIC_DISPATCH(dequantise_lanes)(products, input, terms, row);
}

void gelu(std::span<float> row) { HWY_DYNAMIC_DISPATCH(gelu_lanes)(row); }

void softmax(std::span<float> row) { HWY_DYNAMIC_DISPATCH(softmax_lanes)(row); }

void add_and_normalise(std::span<float> row, const float* residual, const float* gains,
                       const float* biases, float epsilon) {
  HWY_DYNAMIC_DISPATCH(normalise_lanes)(row, residual, gains, biases, epsilon);
}

void widen_halves(std::span<const std::uint16_t> halves, float* values) {
  HWY_DYNAMIC_DISPATCH(widen_lanes)(halves, values);
}

} // namespace memactor::detail
#endif
