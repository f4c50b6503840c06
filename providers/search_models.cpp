#include "providers/search_models.hpp"

#include "core/base/text.hpp"
#include "core/formats/message.hpp"
#include "providers/local/lazy_model.hpp"
#include "providers/local/text_models.hpp"

#include <thread>

namespace memactor::detail {
namespace {

constexpr std::size_t min_shortened_bytes = 64;
constexpr std::size_t longest_retried_bytes = 2048;

void require_sound(bool sound) {
  if (!sound) {
    fail(error_code::unavailable,
         "it did not give one finite answer of the same size for each text");
  }
}

void require_sound(const std::vector<std::vector<float>>& vectors, std::size_t texts) {
  require_sound(vectors.size() == texts && std::ranges::all_of(vectors, [&](const auto& each) {
                  return !each.empty() && each.size() == vectors.front().size() &&
                         std::ranges::all_of(each,
                                             [](float value) { return std::isfinite(value); });
                }));
}

run_limits limits_for(const models_config& settings, deadline until,
                      const cancellation& cancelled) {
  constexpr unsigned most_threads = 8;
  const auto cores = std::clamp(std::thread::hardware_concurrency(), 1U, most_threads);
  return {settings.threads.value_or(cores), until, cancelled};
}

} // namespace

search_models::search_models(const config& settings)
    : settings_(settings), embedding_(settings, "embedder"), reranking_(settings, "reranker") {
  const auto& models = settings.models;
  if (settings.embed) {
    embedder_name_ = models.embedder.value_or("callback");
  } else if (const auto source = model_source::named_in(models, model_kind::embedder)) {
    local_embedder_ = std::make_unique<lazy_model<local_embedder>>(*source, models);
    embedder_name_ = source->name;
  } else if (models.embedder) {
    embedder_name_ = embedder_.emplace(*models.embedder, models.embedder_url, models).model();
  }
  if (!models.reranker || settings.rerank) {
    return;
  }
  if (const auto source = model_source::named_in(models, model_kind::reranker)) {
    local_reranker_ = std::make_unique<lazy_model<local_reranker>>(*source, models);
  } else {
    reranker_.emplace(*models.reranker, models.reranker_url, models);
  }
}

search_models::~search_models() = default;

const std::string& search_models::required_embedder_name() const {
  if (embedder_name_.empty()) {
    invalid("this needs an embedder; set 'models.embedder'");
  }
  return embedder_name_;
}

search_models::vector_list search_models::embed_once(std::span<const std::string> texts,
                                                     deadline until,
                                                     const cancellation& cancelled) {
  const auto vectors = std::make_shared<vector_list>(texts.size());
  if (embedder_) {
    const boost::json::object body{{"model", embedder_->model()},
                                   {"input", boost::json::array(texts.begin(), texts.end())}};
    const auto reply = endpoint::read(embedder_->post("/embeddings", body, until, cancelled));
    for (const auto& each : reply.at("data").as_array()) {
      // Gemini leaves out an index of 0.
      const auto* index = value_at(each, "index");
      auto& vector = vectors->at(index != nullptr ? index->to_number<std::size_t>() : 0);
      for (const auto& value : each.at("embedding").as_array()) {
        vector.push_back(value.to_number<float>());
      }
    }
  } else {
    call_with_deadline([vectors, own = std::vector(texts.begin(), texts.end()),
                        callback = settings_.embed] { *vectors = callback(own); },
                       until, cancelled);
  }
  require_sound(*vectors, texts.size());
  return std::move(*vectors);
}

void search_models::require_working_embedder(deadline until, const cancellation& cancelled) {
  const std::array<std::string, 1> word{"word"};
  embed_once(word, until, cancelled);
}

std::optional<search_models::vector_list>
search_models::embed_if_taken(std::span<const std::string> texts, deadline until,
                              const cancellation& cancelled) {
  try {
    return embed_once(texts, until, cancelled);
  } catch (const rejection& refused) {
    if (refused.problem().code == error_code::too_large) {
      return std::nullopt;
    }
  } catch (const failure&) {
    throw;
  } catch (...) {
    // A callback has no status with which to say whose fault it is.
    if (embedder_) {
      throw;
    }
  }
  // If the model takes one word, the fault is the texts'.
  require_working_embedder(until, cancelled);
  return std::nullopt;
}

void search_models::embed_in_parts(std::span<const std::string> texts, deadline until,
                                   const cancellation& cancelled, vector_list& vectors) {
  auto made = embed_if_taken(texts, until, cancelled);
  if (!made && texts.size() > 1) {
    embed_in_parts(texts.first(texts.size() / 2), until, cancelled, vectors);
    embed_in_parts(texts.subspan(texts.size() / 2), until, cancelled, vectors);
    return;
  }
  for (auto bytes = texts.front().size() / 2; !made && bytes >= min_shortened_bytes; bytes /= 2) {
    const std::array start{std::string(prefix_of(texts.front(), bytes))};
    made = embed_if_taken(start, until, cancelled);
  }
  if (!made) {
    // A model that calls even one word too large is out of order.
    require_working_embedder(until, cancelled);
  }
  std::ranges::move(made.value_or(vector_list(1)), std::back_inserter(vectors));
}

search_models::vector_list search_models::embed(const std::vector<std::string>& texts,
                                                text_role role, deadline until,
                                                const cancellation& cancelled) {
  vector_list vectors;
  embedding_.guard("the embedder failed", until, [&] {
    if (local_embedder_) {
      vectors = local_embedder_->get(role == text_role::query, until, cancelled)
                    .embed(texts, role, limits_for(settings_.models, until, cancelled));
      require_sound(vectors, texts.size());
      return;
    }
    embed_in_parts(texts, until, cancelled, vectors);
    const auto width = std::ranges::max(vectors, {}, &std::vector<float>::size).size();
    require_sound(std::ranges::all_of(
        vectors, [&](const auto& each) { return each.empty() || each.size() == width; }));
  });
  return vectors;
}

std::vector<double> search_models::rerank_once(const std::string& query,
                                               const std::vector<std::string>& texts,
                                               deadline until, const cancellation& cancelled) {
  const auto scores = std::make_shared<std::vector<double>>(texts.size(), std::nan(""));
  if (reranker_) {
    const boost::json::object body{{"model", reranker_->model()},
                                   {"query", query},
                                   {"documents", boost::json::array(texts.begin(), texts.end())}};
    const auto reply = endpoint::read(reranker_->post("/rerank", body, until, cancelled));
    // Voyage calls them `data`.
    const auto* results = value_at(reply, "results");
    for (const auto& each : (results != nullptr ? *results : reply.at("data")).as_array()) {
      scores->at(each.at("index").to_number<std::size_t>()) =
          each.at("relevance_score").to_number<double>();
    }
  } else if (local_reranker_) {
    *scores = local_reranker_->get(/*is_for_search=*/true, until, cancelled)
                  .rerank(query, texts, limits_for(settings_.models, until, cancelled));
  } else {
    call_with_deadline(
        [scores, query, texts, callback = settings_.rerank] { *scores = callback(query, texts); },
        until, cancelled);
  }
  require_sound(scores->size() == texts.size() &&
                std::ranges::all_of(*scores, [](double score) { return std::isfinite(score); }));
  return std::move(*scores);
}

std::vector<double> search_models::rerank(const std::string& query,
                                          const std::vector<std::string>& texts, deadline until,
                                          const cancellation& cancelled) {
  std::vector<double> scores;
  reranking_.guard("the reranker failed", until, [&] {
    auto shown = texts;
    auto asked = query;
    for (auto bytes = longest_retried_bytes;; bytes /= 2) {
      try {
        scores = rerank_once(asked, shown, until, cancelled);
        return;
      } catch (const rejection& refused) {
        if (refused.problem().code != error_code::too_large || bytes < min_shortened_bytes) {
          throw;
        }
      }
      asked.resize(character_start(asked, bytes));
      for (auto& text : shown) {
        text.resize(character_start(text, bytes));
      }
    }
  });
  return scores;
}

std::vector<model_health> search_models::check(deadline until, const cancellation& cancelled) {
  std::vector<model_health> health;
  const auto add = [&](std::string name, const circuit_breaker& breaker,
                       const std::function<void()>& probe) {
    auto trouble = breaker.trouble();
    if (!breaker.was_tried()) {
      if (const auto outcome = attempt(probe); !outcome) {
        trouble = outcome.error().message;
      }
    }
    health.push_back({std::move(name), std::move(trouble)});
  };
  if (!embedder_name_.empty()) {
    add("the embedder", embedding_, [&] { embed({"word"}, text_role::item, until, cancelled); });
  }
  if (reranks()) {
    add("the reranker", reranking_, [&] { rerank("word", {"word"}, until, cancelled); });
  }
  return health;
}

} // namespace memactor::detail
