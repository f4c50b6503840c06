// The signals that need a model.

#include "core/base/text.hpp"
#include "core/recall/dialogue.hpp"
#include "core/recall/signals.hpp"
#include "core/search/document.hpp"
#include "core/summary/extract.hpp"
#include "core/write/secrets.hpp"

namespace memactor::detail {
namespace {

/// Less alike than this, vectors say nothing.
constexpr double min_similarity = 0.15;
constexpr std::size_t max_model_text_bytes = 4096;

/// In a dialogue, what a model finds in a turn also says something of the turns around it.
void lend(candidate_pool& pool, const candidate& turn, recall_signal signal, double worth) {
  if (pool.asked().uses(recall_signal::neighbours) && in_dialogue(*turn.bank, turn.seq)) {
    for (const int offset : {1, -1, 2}) {
      if (auto* beside = pool.add(*turn.bank, turn_at(*turn.bank, turn.seq, offset))) {
        beside->from(signal) += worth;
      }
    }
  }
}

/// The question that a turn answers, without which a reranker often cannot tell what it is about.
std::string question_before(const candidate& turn) {
  const auto& bank = *turn.bank;
  const auto seq = turn_at(bank, turn.seq, -1);
  const bool may_leave =
      bank.shows(seq) && bank.state().at(seq).sensitivity <= bank.settings().models.max_sensitivity;
  const auto full = may_leave ? bank.load(seq) : nullptr;
  std::string asked;
  for (const auto sentence :
       split_sentences(full ? prefix_of(full->body.value().text, max_model_text_bytes / 2) : "")) {
    asked += sentence.ends_with('?') ? std::string(sentence) + ' ' : "";
  }
  return guarded(std::move(asked), bank.settings());
}

} // namespace

double score_vectors(candidate_pool& pool, const recall_aids& aids, std::size_t count) {
  const auto& weights = pool.asked().weights;
  std::vector<std::pair<candidate*, double>> near;
  double most = 0;
  double least = 1;
  for (const auto& bank : pool.asked().banks) {
    for (const auto& each : aids.nearest(bank, count)) {
      if (auto* known = each.similarity > min_similarity ? pool.add(bank, each.seq) : nullptr) {
        near.emplace_back(known, each.similarity);
        most = std::max<double>(most, each.similarity);
        least = std::min<double>(least, each.similarity);
      }
    }
  }
  // Models differ in how alike they find unrelated texts, so the last of a full list sets the zero.
  const auto zero = near.size() < count ? min_similarity : least - 1e-3;
  for (const auto& [known, similarity] : near) {
    known->likeness = std::pow((similarity - zero) / (most - zero), weights.vector_power);
    const auto worth = weights.vectors * known->likeness;
    known->from(recall_signal::vectors) += worth;
    lend(pool, *known, recall_signal::vectors, worth * weights.vector_share);
  }
  return most;
}

void score_reranked(candidate_pool& pool, const recall_aids& aids) {
  const auto& settings = pool.asked().banks.front().settings().models;
  auto leaders = pool.loaded_leaders(settings.rerank_candidates);
  const auto top = leaders.empty() ? 0 : leaders.front()->relevance();
  std::erase_if(leaders, [&](const candidate* each) {
    return each->known().sensitivity > settings.max_sensitivity;
  });
  std::vector<std::string> texts;
  texts.reserve(leaders.size());
  for (const auto* each : leaders) {
    texts.push_back(question_before(*each) + text_for_models(each->full, each->bank->settings()));
  }
  auto scores = texts.empty() ? std::vector<double>() : aids.rerank(texts);
  if (scores.empty()) {
    return;
  }
  // Probabilities crowd at 0 and 1, and their log odds do not. Some servers give those already.
  if (std::ranges::min(scores) >= 0 && std::ranges::max(scores) <= 1) {
    std::ranges::transform(scores, scores.begin(), [](double score) {
      return std::log((score + 1e-5) / (1 - score + 1e-5));
    });
  }
  const auto [least, most] = std::ranges::minmax(scores);
  const auto& weights = pool.asked().weights;
  for (std::size_t i = 0; i < scores.size() && most > least; ++i) {
    const auto share = (scores[i] - least) / (most - least);
    leaders[i]->from(recall_signal::reranker) +=
        weights.reranker * top * std::pow(share, weights.reranker_power);
    lend(pool, *leaders[i], recall_signal::reranker,
         weights.reranker_share * top * std::pow(share, 2 * weights.reranker_power));
  }
}

std::string text_for_models(const record_ptr& full, const config& settings) {
  const auto shown = guarded(full, settings);
  const auto& body = shown->body.value();
  return fmt::format("{}{}", body.source == unknown_source ? "" : body.source + ": ",
                     prefix_of(searchable_text(body), max_model_text_bytes));
}

} // namespace memactor::detail
