#pragma once

#include "core/read/reader.hpp"
#include "core/vectors/vector_index.hpp"

#include <memactor/search.hpp>

namespace memactor::detail {

struct ranking_weights;

/// True for an item that must not be a hit, and must not set the scale of the scores either.
using skip_test = std::function<bool(const reader&, seq_t)>;

/// What a recall has beside its request. Each part is optional.
struct recall_aids {
  /// The items nearest to the query's vector, best first.
  std::function<std::vector<vector_match>(const reader&, std::size_t count)> nearest{};
  /// A score for each text, or none if the reranker failed.
  std::function<std::vector<double>(const std::vector<std::string>&)> rerank{};
  skip_test skips{};
  /// The reranker was trained on short questions, and orders worse than no model for long messages.
  bool reranks_only_questions = false;
  /// Null for the usual ones. Only the benchmark that fits them gives others.
  const ranking_weights* weights = nullptr;
};

/// A recall with whatever models the runtime has.
using search_function =
    std::function<recall_reply(std::span<const reader>, const recall_request&, const skip_test&)>;

/// The banks that a request names, each once. Fails on any field that is out of range.
std::vector<std::string> check_recall(const recall_request& request);

recall_reply recall_items(std::span<const reader> banks, const recall_request& request,
                          const recall_aids& aids = {});

/// The text that a model is given for an item.
std::string text_for_models(const record_ptr& full, const config& settings);

} // namespace memactor::detail
