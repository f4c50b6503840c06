#pragma once

// The embedder and the reranker that run inside the library. Each is read from a folder in Hugging
// Face's layout, and fails with `invalid_argument` if that is damaged or of another kind.

#include "core/vectors/text_role.hpp"
#include "providers/http.hpp"
#include "providers/local/bert.hpp"

namespace memactor::detail {

struct run_limits {
  std::size_t threads = 1;
  deadline until;
  cancellation cancelled;
};

/// A tokenizer and an encoder. Threads can share it.
class text_encoder {
public:
  explicit text_encoder(const std::filesystem::path& folder);

  const boost::json::value& config() const { return config_; }
  const bert_shape& shape() const { return shape_; }
  const weights_file& weights() const { return weights_; }
  const input_encoder& tokenizer() const { return tokenizer_; }

  /// Shares the inputs out among threads, in batches. Fails with `unavailable` at the deadline.
  std::vector<std::vector<float>> encode(std::span<const encoded_text> inputs, pooling pooled,
                                         block_precision arithmetic,
                                         const run_limits& limits) const;

private:
  boost::json::value config_;
  bert_shape shape_;
  weights_file weights_;
  input_encoder tokenizer_;
  bert_encoder encoder_;
};

class local_embedder {
public:
  explicit local_embedder(const std::filesystem::path& folder);

  std::vector<std::vector<float>> embed(std::span<const std::string> texts, text_role role,
                                        const run_limits& limits) const;

private:
  text_encoder encoder_;
  pooling pooling_;
  std::size_t max_tokens_;
  /// By `text_role`.
  std::array<std::string, 2> prefixes_;
};

/// A cross-encoder with one score.
class local_reranker {
public:
  explicit local_reranker(const std::filesystem::path& folder);

  /// From 0 to 1.
  std::vector<double> rerank(const std::string& query, std::span<const std::string> texts,
                             const run_limits& limits) const;

private:
  text_encoder encoder_;
  tensor pooler_;
  std::vector<float> pooler_biases_;
  std::vector<float> classifier_;
  float classifier_bias_;
};

} // namespace memactor::detail
