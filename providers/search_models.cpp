#include "providers/search_models.hpp"

#include "core/base/failure.hpp"

namespace memactor::detail {
namespace {

using vector_list = std::vector<std::vector<float>>;

void require_sound(bool sound) {
  if (!sound) {
    fail(error_code::unavailable,
         "it did not give one finite answer of the same size for each text");
  }
}

} // namespace

search_models::search_models(const config& settings)
    : settings_(settings), embedding_(settings.models), reranking_(settings.models) {
  const auto& models = settings.models;
  if (settings.embed) {
    embedder_name_ = models.embedder.value_or("callback");
  } else if (models.embedder) {
    embedder_name_ = embedder_.emplace(*models.embedder, models.embedder_url, models).model();
  }
  if (models.reranker && !settings.rerank) {
    reranker_.emplace(*models.reranker, models.reranker_url, models);
  }
}

vector_list search_models::embed(const std::vector<std::string>& texts, deadline until,
                                 const cancellation& cancelled) {
  const auto vectors = std::make_shared<vector_list>(texts.size());
  embedding_.guard("the embedder failed", until, [&] {
    if (embedder_) {
      const boost::json::object body{{"model", embedder_->model()},
                                     {"input", boost::json::array(texts.begin(), texts.end())}};
      const auto reply = endpoint::read(embedder_->post("/embeddings", body, until, cancelled));
      for (const auto& each : reply.at("data").as_array()) {
        for (const auto& value : each.at("embedding").as_array()) {
          // Gemini leaves out an index of 0.
          const auto* index = each.as_object().if_contains("index");
          vectors->at(index != nullptr ? index->to_number<std::size_t>() : 0)
              .push_back(value.to_number<float>());
        }
      }
    } else {
      call_with_deadline(
          [vectors, texts, callback = settings_.embed] { *vectors = callback(texts); }, until,
          cancelled);
    }
    require_sound(
        vectors->size() == texts.size() && std::ranges::all_of(*vectors, [&](const auto& each) {
          return !each.empty() && each.size() == vectors->front().size() &&
                 std::ranges::all_of(each, [](float value) { return std::isfinite(value); });
        }));
  });
  return std::move(*vectors);
}

std::vector<double> search_models::rerank(const std::string& query,
                                          const std::vector<std::string>& texts, deadline until,
                                          const cancellation& cancelled) {
  const auto scores = std::make_shared<std::vector<double>>(texts.size(), std::nan(""));
  reranking_.guard("the reranker failed", until, [&] {
    if (reranker_) {
      const boost::json::object body{{"model", reranker_->model()},
                                     {"query", query},
                                     {"documents", boost::json::array(texts.begin(), texts.end())}};
      const auto reply = endpoint::read(reranker_->post("/rerank", body, until, cancelled));
      for (const auto& each : reply.at("results").as_array()) {
        scores->at(each.at("index").to_number<std::size_t>()) =
            each.at("relevance_score").to_number<double>();
      }
    } else {
      call_with_deadline(
          [scores, query, texts, callback = settings_.rerank] { *scores = callback(query, texts); },
          until, cancelled);
    }
    require_sound(scores->size() == texts.size() &&
                  std::ranges::all_of(*scores, [](double score) { return std::isfinite(score); }));
  });
  return std::move(*scores);
}

} // namespace memactor::detail
