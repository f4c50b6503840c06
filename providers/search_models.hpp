#pragma once

#include "providers/endpoint.hpp"

namespace memactor::detail {

/// The embedder and the reranker, each a callback or an endpoint. Thread-safe; calls block, and
/// fail with `unavailable`.
class search_models {
public:
  explicit search_models(const config& settings);

  /// Empty without an embedder.
  const std::string& embedder_name() const { return embedder_name_; }
  bool embedder_available() const { return !embedder_name_.empty() && !embedding_.open(); }
  bool reranks() const { return settings_.rerank || reranker_; }

  /// One vector for each text, all finite and of one width.
  std::vector<std::vector<float>> embed(const std::vector<std::string>& texts, deadline until,
                                        const cancellation& cancelled);
  std::vector<double> rerank(const std::string& query, const std::vector<std::string>& texts,
                             deadline until, const cancellation& cancelled);

private:
  const config& settings_;
  std::string embedder_name_;
  std::optional<endpoint> embedder_;
  std::optional<endpoint> reranker_;
  circuit_breaker embedding_;
  circuit_breaker reranking_;
};

} // namespace memactor::detail
