#include "providers/local/layers.hpp"

#include "core/base/failure.hpp"
#include "providers/local/kernels.hpp"

#include <dnnl.h>

#include <cmath>

// From OpenMP, which oneDNN runs on. Clang does not come with its header.
extern "C" void omp_set_num_threads(int count);

namespace memactor::detail {
namespace {

/// Seven bits, because AVX2's multiply-add of bytes saturates on the full range.
constexpr float largest_weight = 63;

dnnl_dim_t dim(std::size_t size) { return static_cast<dnnl_dim_t>(size); }

void require_success(dnnl_status_t status) {
  if (status != dnnl_success) {
    fail(error_code::unavailable, "oneDNN failed with status {}", static_cast<int>(status));
  }
}

} // namespace

linear_layer::linear_layer(const weights_file& file, const std::vector<std::string>& names,
                           std::size_t inputs, std::size_t outputs)
    : inputs_(inputs) {
  for (const auto& name : names) {
    const auto& weights = parts_.emplace_back(file.matrix(name + ".weight", outputs, inputs));
    weights_.reserve(names.size() * outputs * inputs);
    for (std::size_t output = 0; output < outputs; ++output) {
      add_output(weights.row(output));
    }
    std::ranges::copy(file.vector(name + ".bias", outputs), std::back_inserter(biases_));
  }
}

void linear_layer::add_output(std::span<const float> weights) {
  float largest = std::numeric_limits<float>::min() * largest_weight;
  for (const auto weight : weights) {
    if (!std::isfinite(weight)) {
      invalid("the model has a weight that is not a number");
    }
    largest = std::max(largest, std::abs(weight));
  }
  const auto factor = largest_weight / largest;
  int sum = 0;
  for (const auto weight : weights) {
    weights_.push_back(static_cast<std::int8_t>(weight * factor + std::copysign(0.5F, weight)));
    sum += weights_.back();
  }
  scales_.push_back(1 / factor);
  sums_.push_back(static_cast<float>(sum) / factor);
}

void linear_layer::apply(const activations& input, precision arithmetic,
                         activations& output) const {
  output.resize(input.rows(), biases_.size());
  if (arithmetic == precision::bytes) {
    apply_in_bytes(input, output);
  } else {
    apply_in_floats(input, output);
  }
}

void linear_layer::apply_in_floats(const activations& input, activations& output) const {
  for (std::size_t row = 0; row < input.rows(); ++row) {
    std::ranges::copy(biases_, output.row(row).begin());
  }
  std::vector<float> buffer;
  auto* results = output.row(0).data();
  for (const auto& part : parts_) {
    require_success(dnnl_sgemm('N', 'T', dim(input.rows()), dim(part.rows()), dim(inputs_), 1,
                               input.row(0).data(), dim(inputs_), part.floats(buffer), dim(inputs_),
                               1, results, dim(output.columns())));
    results += part.rows();
  }
}

void linear_layer::apply_in_bytes(const activations& input, activations& output) const {
  const auto rows = input.rows();
  const auto outputs = scales_.size();
  thread_local std::vector<std::uint8_t> bytes;
  thread_local std::vector<std::int32_t> products;
  bytes.resize(std::max(bytes.size(), rows * inputs_));
  products.resize(std::max(products.size(), rows * outputs));
  std::vector<byte_scale> ranges(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    ranges[row] = quantise(input.row(row), &bytes[row * inputs_]);
  }
  const std::int32_t no_offset = 0;
  require_success(dnnl_gemm_u8s8s32('N', 'T', 'F', dim(rows), dim(outputs), dim(inputs_), 1,
                                    bytes.data(), dim(inputs_), 0, weights_.data(), dim(inputs_), 0,
                                    0, products.data(), dim(outputs), &no_offset));

  for (std::size_t row = 0; row < rows; ++row) {
    dequantise(&products[row * outputs], ranges[row],
               {scales_.data(), sums_.data(), biases_.data()}, output.row(row));
  }
}

void layer_norm::apply(std::span<float> row, std::span<const float> residual) const {
  add_and_normalise(row, residual.data(), gains_.data(), biases_.data(), epsilon_);
}

void layer_norm::apply(activations& rows, const activations& residual) const {
  for (std::size_t row = 0; row < rows.rows(); ++row) {
    apply(rows.row(row), residual.row(row));
  }
}

void attend(const activations& projected, token_span text, std::size_t asking, std::size_t heads,
            float* mixed) {
  const auto stride = projected.columns();
  const auto width = stride / 3;
  const auto head_width = width / heads;
  const auto padded = (text.count + kernel_step - 1) / kernel_step * kernel_step;
  thread_local activations scores;
  scores.resize(asking, padded);
  for (std::size_t head = 0; head < heads; ++head) {
    const auto* queries = &projected.row(text.first)[head * head_width];
    const auto* keys = queries + width;
    const auto* values = keys + width;
    require_success(dnnl_sgemm('N', 'T', dim(asking), dim(text.count), dim(head_width),
                               1 / std::sqrt(static_cast<float>(head_width)), queries, dim(stride),
                               keys, dim(stride), 0, scores.row(0).data(), dim(padded)));
    for (std::size_t row = 0; row < asking; ++row) {
      std::ranges::fill(scores.row(row).subspan(text.count), std::numeric_limits<float>::lowest());
      softmax(scores.row(row));
    }
    require_success(dnnl_sgemm('N', 'N', dim(asking), dim(head_width), dim(text.count), 1,
                               scores.row(0).data(), dim(padded), values, dim(stride), 0,
                               mixed + head * head_width, dim(width)));
  }
}

void multiply_on_this_thread() { omp_set_num_threads(1); }

} // namespace memactor::detail
