#include "actors/support/model_search.hpp"

#include "actors/supervisor.hpp"

namespace memactor::detail {
namespace {

/// Of the items without a vector, so many are looked at for one that the search could have found.
constexpr std::size_t most_waiting_checked = 1000;

/// One recall, with its vectors and its reranker.
class aided_recall {
public:
  aided_recall(services& shared, const model_results& models, const recall_request& request,
               const skip_test& skips)
      : shared_(shared), models_(models), request_(request), skips_(skips) {}

  recall_reply run(std::span<const reader> banks) {
    recall_aids aids{.skips = skips_};
    query_ = embeds() ? embedded_query() : request_.vector;
    if (!query_.empty()) {
      aids.nearest = [this](const reader& bank, std::size_t count) { return nearest(bank, count); };
    }
    if (uses(recall_signal::reranker) && shared_.searchers.reranks()) {
      aids.rerank = [this](const std::vector<std::string>& texts) { return scores_of(texts); };
      aids.reranks_only_questions = shared_.searchers.reranks_locally();
    }
    auto reply = recall_items(banks, request_, aids);
    if (reply.hits.empty() && lacks_embedder_for(banks)) {
      warnings_.emplace_back("this bank has vectors, but only its words were searched; set "
                             "'models.embedder' to the model that made them");
    }
    reply.warnings.insert(reply.warnings.begin(), warnings_.begin(), warnings_.end());
    return reply;
  }

private:
  bool uses(recall_signal signal) const {
    return !request_.query.value_or("").empty() &&
           std::ranges::count(request_.without, signal) == 0;
  }

  bool embeds() const {
    return uses(recall_signal::vectors) && request_.vector.empty() &&
           !shared_.searchers.embedder_name().empty();
  }

  bool lacks_embedder_for(std::span<const reader> banks) const {
    const auto has_vectors = [&](const reader& bank) {
      return shared_.store->first_derived(bank.state().id, derived_kind::embeddings, 1, max_seq)
          .has_value();
    };
    return uses(recall_signal::vectors) && request_.vector.empty() && !embeds() &&
           std::ranges::any_of(banks, has_vectors);
  }

  std::vector<float> embedded_query() {
    const auto known = models_.vectors.find(*request_.query);
    if (known == models_.vectors.end()) {
      throw model_needed{embed_request{{*request_.query}, models_.until, text_role::query}};
    }
    if (!known->second) {
      warnings_.push_back(known->second.error().message);
      return {};
    }
    return *known->second;
  }

  std::vector<double> scores_of(const std::vector<std::string>& texts) {
    if (models_.reranker_failure) {
      warnings_.push_back(models_.reranker_failure->message);
      return {};
    }
    std::vector<double> scores;
    for (const auto& text : texts) {
      const auto known = models_.scores.find({*request_.query, text});
      if (known == models_.scores.end()) {
        // Some rerankers score a text by the others that it comes with, so all are asked about.
        throw model_needed{rerank_request{*request_.query, texts, models_.until}};
      }
      scores.push_back(known->second);
    }
    return scores;
  }

  std::vector<vector_match> nearest(const reader& bank, std::size_t count) {
    auto& vectors = vectors_of(shared_, bank);
    if (embeds() && !vectors.fits(shared_.searchers.embedder_name(), query_.size())) {
      warnings_.push_back(vectors.mismatch().value_or(""));
      return {};
    }
    const bool is_behind = embeds() && vectors.unembedded_count() > 0;
    if (is_behind) {
      shared_.actors->tell(index_bank{bank.bank()});
    }
    auto found =
        vectors.nearest(bank, query_, embeds(), count).value_or(std::vector<vector_match>());
    if (is_behind && misses_wanted_items(bank, vectors)) {
      warnings_.emplace_back(
          "some items are not embedded yet, and were searched by their words only");
    } else if (!embeds() && found.empty()) {
      warnings_.push_back(fmt::format("the bank has no vectors of width {}", query_.size()));
    }
    return found;
  }

  bool misses_wanted_items(const reader& bank, const bank_vectors& vectors) const {
    return std::ranges::any_of(vectors.unembedded(most_waiting_checked), [&](seq_t seq) {
      return bank.shows(seq) && !(skips_ && skips_(bank, seq));
    });
  }

  services& shared_;
  const model_results& models_;
  const recall_request& request_;
  const skip_test& skips_;
  std::vector<float> query_;
  std::vector<std::string> warnings_;
};

item_filter without_session(item_filter filter) {
  filter.session.reset();
  return filter;
}

} // namespace

search_function search_with(services& shared, const model_results& models) {
  return [&](std::span<const reader> banks, const recall_request& request, const skip_test& skips) {
    return aided_recall(shared, models, request, skips).run(banks);
  };
}

bank_vectors& vectors_of(services& shared, const reader& bank) {
  seq_t last = 0;
  const auto next_stored = [&]() -> std::optional<embedded_batch> {
    while (const auto blob = shared.store->first_derived(bank.state().id, derived_kind::embeddings,
                                                         last + 1, max_seq)) {
      last = blob->first;
      if (auto batch = read_batch(blob->bytes)) {
        return batch;
      }
    }
    return std::nullopt;
  };
  auto& vectors = *bank.view().vectors;
  vectors.catch_up(bank, shared.searchers.embedder_name(), next_stored);
  return vectors;
}

std::vector<std::string> banks_for_prompt(const context_request& request) {
  std::vector<std::string> names{request.bank};
  if (const auto recall = recall_asked_by(request)) {
    // Two views of one bank could differ in what they hold.
    std::ranges::remove_copy(recall->banks, std::back_inserter(names), request.bank);
  }
  return names;
}

prompt_sources::prompt_sources(services& shared, const context_request& request,
                               std::span<const bank_snapshot> banks, const model_results& models)
    : own_(shared.read(banks.front(), without_session(request.filter))
               .for_model(request.filter.session)),
      search_(search_with(shared, models)) {
  const auto recall = recall_asked_by(request);
  if (!recall) {
    return;
  }
  for (const auto& other : banks.subspan(1)) {
    searched_.push_back(shared.read(other, recall->filter).for_model());
  }
  if (std::ranges::count(recall->banks, request.bank) != 0) {
    searched_.push_back(own_.with_filter(recall->filter));
  }
}

} // namespace memactor::detail
