#include "core/recall/pool.hpp"

#include "core/base/text.hpp"

#include "core/write/items.hpp"
#include <numeric>

namespace memactor::detail {

namespace {

/// A source's words are indexed with its items, so a rare one shows where they can be.
std::optional<std::vector<seq_t>> candidates_by_source(const reader& bank, std::size_t most) {
  const auto& source = bank.filter().source;
  if (!source || *source == unknown_source || !is_all_ascii(*source)) {
    return std::nullopt;
  }
  for (const auto& word : analyser::of(bank.settings().search.language).analyse(*source)) {
    std::vector<seq_t> seqs;
    for (const auto& part : *bank.view().index) {
      const auto postings = part->find(word.id).postings;
      for (std::size_t index = 0; index < postings.size() && seqs.size() <= most; ++index) {
        seqs.push_back(part->first() + static_cast<seq_t>(postings[index].document()));
      }
    }
    if (seqs.size() <= most) {
      return seqs;
    }
  }
  return std::nullopt;
}

} // namespace

std::vector<match> best_matches_in(const reader& bank, const weighted_query& query,
                                   std::size_t limit, const prior_function& prior,
                                   const prior_bound& bound) {
  // Looking one record up costs about as much as passing so many in a scan.
  constexpr std::size_t records_per_lookup = 50;
  const auto most = bank.state().head() / records_per_lookup;
  const auto& index = *bank.view().index;
  auto few = bank.few_candidates();
  if (!few) {
    few = candidates_by_source(bank, most);
  }
  return few && few->size() <= most ? top_matches_among(*few, index, query, limit, prior)
                                    : top_matches(index, query, limit, prior, bound);
}

double candidate::relevance() const { return std::accumulate(signals.begin(), signals.end(), 0.0); }

double candidate::coverage(const weighted_query& question) const {
  double covered = 0;
  for (std::size_t i = 0; i < question.terms.size(); ++i) {
    covered += matches[i] > 0 ? question.terms[i].weight : 0;
  }
  return covered;
}

candidate* candidate_pool::add(const reader& bank, seq_t seq) {
  const auto place = static_cast<std::uint64_t>(&bank - asked_.banks.data()) << 32U | seq;
  const auto [known, fresh] = by_place_.try_emplace(place, nullptr);
  if (fresh && admits(bank, seq)) {
    auto& added = candidates_.emplace_back(candidate{&bank, seq});
    const auto& part = segment_holding(*bank.view().index, seq);
    added.length = part.lengths()[seq - part.first()];
    added.matches.reserve(asked_.words.terms.size());
    for (const auto& each : asked_.words.terms) {
      added.matches.push_back(saturation(part.frequency(each.id, seq), added.length,
                                         asked_.words.average_length,
                                         static_cast<float>(asked_.weights.length_penalty)));
    }
    known->second = &added;
  }
  return known->second;
}

std::vector<candidate*> candidate_pool::leaders(std::size_t count) {
  std::vector<std::tuple<double, seq_t, candidate*>> ranked;
  for (auto& each : candidates_) {
    if (const auto relevance = each.relevance(); relevance > 0) {
      ranked.emplace_back(relevance, each.seq, &each);
    }
  }
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(count, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end(), std::greater());
  std::vector<candidate*> best;
  std::transform(ranked.begin(), end, std::back_inserter(best),
                 [](const auto& each) { return std::get<candidate*>(each); });
  return best;
}

std::vector<candidate*> candidate_pool::loaded_leaders(std::size_t count) {
  constexpr std::size_t max_read_bytes = 8192;
  auto best = leaders(count);
  for (auto* each : best) {
    if (each->full) {
      continue;
    }
    each->full = each->bank->load(each->seq);
    const auto text = each->full ? prefix_of(each->full->body.value().text, max_read_bytes) : "";
    for (const auto& word : analyser::of(each->bank->settings().search.language).analyse(text)) {
      if (word.role == token_role::word) {
        each->words.push_back(word.id);
      }
    }
  }
  std::erase_if(best, [](const candidate* each) { return !each->full; });
  return best;
}

} // namespace memactor::detail
