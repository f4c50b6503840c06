#pragma once

#include "core/tokenizer/input_encoder.hpp"
#include "providers/local/layers.hpp"

namespace memactor::detail {

/// What stands for a whole text: the mean of its tokens, or the first one.
enum class pooling : std::uint8_t { mean, first_token };

/// The last linear layer of a block has the most uneven inputs, and loses most by rounding.
struct block_precision {
  precision usual = precision::bytes;
  precision last_layer = precision::bytes;

  auto operator<=>(const block_precision&) const = default;
};

/// From a model's config.json.
struct bert_shape {
  explicit bert_shape(const boost::json::value& config);

  std::size_t width = 0;
  std::size_t inner_width = 0;
  std::size_t layers = 0;
  std::size_t heads = 0;
  std::size_t words = 0;
  std::size_t positions = 0;
  std::size_t types = 0;
  float epsilon = 0;
};

/// A BERT encoder. Threads can share it.
class bert_encoder {
public:
  /// It keeps reading the file.
  bert_encoder(const bert_shape& shape, const weights_file& file);

  /// One vector for each input. Their tokens are packed end to end, so none is padding.
  std::vector<std::vector<float>> encode(std::span<const encoded_text> batch, pooling pooled,
                                         block_precision arithmetic) const;

private:
  struct block {
    block(const bert_shape& shape, const weights_file& file, const std::string& name);

    linear_layer projections;
    linear_layer attention_output;
    layer_norm attention_norm;
    linear_layer widening;
    linear_layer narrowing;
    layer_norm output_norm;
  };

  std::vector<token_span> embed_tokens(std::span<const encoded_text> batch,
                                       activations& hidden) const;
  /// With `first_tokens_only`, it leaves one row for each text.
  void run_block(const block& layer, std::span<const token_span> texts, bool first_tokens_only,
                 block_precision arithmetic, activations& hidden) const;

  bert_shape shape_;
  tensor words_;
  tensor positions_;
  tensor types_;
  layer_norm embedding_norm_;
  std::vector<block> blocks_;
};

} // namespace memactor::detail
