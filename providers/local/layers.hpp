#pragma once

// The layers that a transformer is made of. oneDNN multiplies their matrices.

#include "providers/local/safetensors.hpp"

namespace memactor::detail {

/// A row of numbers for each token.
class activations {
public:
  void resize(std::size_t rows, std::size_t columns) {
    rows_ = rows;
    columns_ = columns;
    values_.resize(std::max(values_.size(), rows * columns));
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::span<float> row(std::size_t index) { return {&values_[index * columns_], columns_}; }
  std::span<const float> row(std::size_t index) const {
    return {&values_[index * columns_], columns_};
  }

private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<float> values_;
};

/// Multiplying bytes is about twice as fast as floats. Each token is rounded by its own range, so
/// its result does not depend on what else is in the batch.
enum class precision : std::uint8_t { bytes, floats };

/// It keeps reading the file.
class linear_layer {
public:
  /// The outputs of the named layers stand side by side, and each has `outputs` of them.
  linear_layer(const weights_file& file, const std::vector<std::string>& names, std::size_t inputs,
               std::size_t outputs);

  void apply(const activations& input, precision arithmetic, activations& output) const;

private:
  void add_output(std::span<const float> weights);
  void apply_in_bytes(const activations& input, activations& output) const;
  void apply_in_floats(const activations& input, activations& output) const;

  std::size_t inputs_;
  std::vector<tensor> parts_;
  /// A row for each output.
  std::vector<std::int8_t> weights_;
  std::vector<float> scales_;
  std::vector<float> sums_;
  std::vector<float> biases_;
};

class layer_norm {
public:
  layer_norm(const weights_file& file, const std::string& name, std::size_t width, float epsilon)
      : gains_(file.vector(name + ".LayerNorm.weight", width)),
        biases_(file.vector(name + ".LayerNorm.bias", width)), epsilon_(epsilon) {}

  /// Adds the residual first.
  void apply(std::span<float> row, std::span<const float> residual) const;
  void apply(activations& rows, const activations& residual) const;

private:
  std::vector<float> gains_;
  std::vector<float> biases_;
  float epsilon_;
};

/// One text's tokens among those of a batch.
struct token_span {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Self-attention within one text, for its first `asking` tokens. Each row of `projected` has a
/// token's queries, keys and values. The results go to `mixed`, in rows of a third of that width.
void attend(const activations& projected, token_span text, std::size_t asking, std::size_t heads,
            float* mixed);

/// Makes this thread multiply by itself. Giving each thread whole batches scales better than
/// sharing out small matrices, and leaves no thread spinning.
void multiply_on_this_thread();

} // namespace memactor::detail
