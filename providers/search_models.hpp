#pragma once

#include "core/vectors/text_role.hpp"
#include "providers/endpoint.hpp"

#include <span>

namespace memactor::detail {

template <class Model>
class lazy_model;
class local_embedder;
class local_reranker;

/// The embedder and the reranker, each a callback, an endpoint or a local model. Thread-safe; calls
/// block, and fail with `unavailable`.
class search_models {
public:
  explicit search_models(const config& settings);
  ~search_models();

  /// Empty without an embedder.
  const std::string& embedder_name() const { return embedder_name_; }
  /// Fails with `invalid_argument` without one.
  const std::string& required_embedder_name() const;
  bool embedder_available() const { return !embedder_name_.empty() && !embedding_.open(); }
  bool reranks() const { return settings_.rerank || reranker_ || local_reranker_; }
  bool reranks_locally() const { return local_reranker_ != nullptr; }

  /// One vector for each text, all finite and of one width. A batch that the model rejects is
  /// split, and a single text is shortened. If even that fails, its vector is empty.
  std::vector<std::vector<float>> embed(const std::vector<std::string>& texts, text_role role,
                                        deadline until, const cancellation& cancelled);
  std::vector<double> rerank(const std::string& query, const std::vector<std::string>& texts,
                             deadline until, const cancellation& cancelled);

  /// Tries each model that has not been called yet on one word.
  std::vector<model_health> check(deadline until, const cancellation& cancelled);

private:
  using vector_list = std::vector<std::vector<float>>;

  vector_list embed_once(std::span<const std::string> texts, deadline until,
                         const cancellation& cancelled);
  /// Fails unless the model embeds one word.
  void require_working_embedder(deadline until, const cancellation& cancelled);
  /// Nothing if the model works, and does not take these texts.
  std::optional<vector_list> embed_if_taken(std::span<const std::string> texts, deadline until,
                                            const cancellation& cancelled);
  void embed_in_parts(std::span<const std::string> texts, deadline until,
                      const cancellation& cancelled, vector_list& vectors);
  std::vector<double> rerank_once(const std::string& query, const std::vector<std::string>& texts,
                                  deadline until, const cancellation& cancelled);

  const config& settings_;
  std::string embedder_name_;
  std::optional<endpoint> embedder_;
  std::optional<endpoint> reranker_;
  std::unique_ptr<lazy_model<local_embedder>> local_embedder_;
  std::unique_ptr<lazy_model<local_reranker>> local_reranker_;
  circuit_breaker embedding_;
  circuit_breaker reranking_;
};

} // namespace memactor::detail
