#pragma once

// The steps between a transformer's matrix products, with the widest SIMD instructions that this
// processor has. Each works on one row, whose size must be a multiple of `kernel_step`.

#include <cstdint>
#include <span>

namespace memactor::detail {

inline constexpr std::size_t kernel_step = 16;

/// A byte `b` stands for `least + b * step`.
struct byte_scale {
  float least = 0;
  float step = 0;
};

byte_scale quantise(std::span<const float> row, std::uint8_t* bytes);

/// For each output of a layer whose weights are rounded to bytes.
struct output_terms {
  const float* scales;
  /// Of the weights, after scaling.
  const float* sums;
  const float* biases;
};

/// Turns the products of a quantised row and quantised weights into the layer's outputs.
void dequantise(const std::int32_t* products, byte_scale input, output_terms terms,
                std::span<float> row);

void gelu(std::span<float> row);
void softmax(std::span<float> row);
/// Adds `residual` to the row, and then applies layer normalisation.
void add_and_normalise(std::span<float> row, const float* residual, const float* gains,
                       const float* biases, float epsilon);

/// From 16-bit floats, of which there may be any number.
void widen_halves(std::span<const std::uint16_t> halves, float* values);

} // namespace memactor::detail
