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

bool candidate::load() {
  if (!full) {
    full = bank->load(seq);
  }
  return full != nullptr;
}

const std::vector<term>& candidate::words() {
  constexpr std::size_t max_read_bytes = 8192;
  if (analysed) {
    return *analysed;
  }
  const auto text = prefix_of(full->body.value().text, max_read_bytes);
  std::vector<token> tokens;
  tokens.reserve(text.size() / 4);
  analyser::of(bank->settings().search.language).analyse(text, tokens);
  auto& found = analysed.emplace();
  found.reserve(tokens.size());
  for (const auto& word : tokens) {
    if (word.role == token_role::word) {
      found.push_back(word.id);
    }
  }
  return found;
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
    auto& added = candidates_.emplace_back(
        candidate{&bank, seq, &bank.state().at(seq), std::pmr::vector<float>(&arena_)});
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
  struct rank {
    double relevance;
    seq_t seq;
    candidate* holder;
  };
  const auto leads = [](const rank& a, const rank& b) {
    return a.relevance != b.relevance
               ? a.relevance > b.relevance
               : std::pair(a.seq, a.holder->bank) > std::pair(b.seq, b.holder->bank);
  };
  std::vector<rank> ranked;
  ranked.reserve(candidates_.size());
  for (auto& each : candidates_) {
    if (const auto relevance = each.relevance(); relevance > 0) {
      ranked.push_back({relevance, each.seq, &each});
    }
  }
  if (count < ranked.size()) {
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count), leads);
    ranked.resize(count);
  }
  std::ranges::sort(ranked, leads);
  std::vector<candidate*> best(ranked.size());
  std::ranges::transform(ranked, best.begin(), &rank::holder);
  return best;
}

std::vector<candidate*> candidate_pool::loaded_leaders(std::size_t count) {
  auto best = leaders(count);
  std::erase_if(best, [](candidate* each) { return !each->load(); });
  return best;
}

} // namespace memactor::detail
