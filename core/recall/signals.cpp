#include "core/recall/signals.hpp"

#include "core/base/sort_unique.hpp"
#include "core/recall/dialogue.hpp"
#include "core/search/document.hpp"
#include "core/write/messages.hpp"

#include <map>
#include <numeric>

namespace memactor::detail {
namespace {

/// The candidates whose neighbours are brought in.
constexpr std::size_t spreading_leaders = 60;
constexpr std::size_t lending_leaders = 5;

/// In a dialogue, a speaker's name in a text is mostly the other one addressing them.
constexpr double address_share = 0.3;
constexpr double near_share = 0.5;
/// For a tool's output, which is long and full of words that nobody said.
constexpr double tool_factor = 0.6;

bool asks(const candidate& turn) {
  return segment_holding(*turn.bank->view().index, turn.seq).frequency(question_mark(), turn.seq) >
         0;
}

bool is_tool_output(const candidate& turn) {
  const auto traits = message_traits::of(turn.known());
  return traits.role == message_role::tool && !traits.also_speaks;
}

bool is_exchange(const candidate& first, const candidate& second) {
  return first.known().type == record_type::message &&
         message_traits::of(first.known()).role == message_role::user &&
         message_traits::of(second.known()).role == message_role::assistant;
}

named_sources sources_named(candidate_pool& pool) {
  const auto& terms = pool.asked().words.terms;
  named_sources named{std::vector<bool>(terms.size()), {}};
  std::pmr::set<name_hash> seen(pool.arena());
  for (const auto& each : pool.all()) {
    const auto full = seen.size() < read_leaders && seen.insert(each.known().source()).second
                          ? each.bank->load(each.seq)
                          : nullptr;
    if (!full || full->body.value().source == unknown_source) {
      continue;
    }
    for (const auto& word :
         analyser::of(each.bank->settings().search.language).analyse(full->body.value().source)) {
      if (const auto asked = std::ranges::find(terms, word.id, &query_term::id);
          asked != terms.end() && word.role == token_role::word) {
        named.terms[static_cast<std::size_t>(asked - terms.begin())] = true;
        named.sources.insert(each.known().source());
      }
    }
  }
  return named;
}

/// The words that follow each other in the question, as places among its terms.
std::vector<std::pair<std::size_t, std::size_t>> pairs_in(const question& asked) {
  constexpr std::size_t max_pairs = 32;
  const auto& terms = asked.words.terms;
  const auto place_of = [&](term word) {
    return static_cast<std::size_t>(std::ranges::find(terms, word, &query_term::id) -
                                    terms.begin());
  };
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i + 1 < asked.sequence.size() && i < max_pairs; ++i) {
    const auto first = place_of(asked.sequence[i]);
    const auto second = place_of(asked.sequence[i + 1]);
    if (first < terms.size() && second < terms.size()) {
      pairs.emplace_back(first, second);
    }
  }
  return pairs;
}

/// 1 if `second` comes right after `first` somewhere, and less if it is only near.
double closeness(std::span<const term> words, term first, term second) {
  constexpr std::ptrdiff_t window = 4;
  double best = 0;
  for (auto at = words.begin(); (at = std::find(at, words.end(), first)) != words.end(); ++at) {
    if (at + 1 != words.end() && at[1] == second) {
      return 1;
    }
    const auto start = at - std::min(window, at - words.begin());
    const auto end = at + std::min(window + 1, words.end() - at);
    if (std::find(start, end, second) != end) {
      best = near_share;
    }
  }
  return best;
}

/// Feedback only reorders candidates, so in a large bank it searches just the segments that hold
/// the best of them.
search_index segments_for_feedback(candidate_pool& pool, const reader& bank) {
  constexpr std::size_t max_segments = 24;
  const auto& index = *bank.view().index;
  if (index.size() <= max_segments) {
    return index;
  }
  std::set<std::size_t> places;
  for (const auto* each : pool.leaders(pool.all().size())) {
    if (each->bank == &bank && places.size() < max_segments) {
      places.insert(static_cast<std::size_t>(
          std::ranges::upper_bound(index, each->seq, {}, &segment::end) - index.begin()));
    }
  }
  search_index near;
  for (const auto place : places) {
    near.push_back(index[place]);
  }
  return near;
}

} // namespace

double score_words(candidate_pool& pool) {
  const auto& terms = pool.asked().words.terms;
  pool.named = sources_named(pool);
  double best = 0;
  for (auto& each : pool.all()) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const bool address =
          pool.named.terms[i] && each.matches[i] > 0 && in_dialogue(*each.bank, each.seq);
      each.from(recall_signal::words) +=
          terms[i].weight * each.matches[i] * (address ? address_share : 1);
    }
    best = std::max(best, each.from(recall_signal::words));
  }
  for (auto& each : pool.all()) {
    each.from(recall_signal::words) /= best > 0 ? best : 1;
  }
  return best;
}

void score_neighbours(candidate_pool& pool, double unit) {
  const auto& terms = pool.asked().words.terms;
  // By the place of the receiving turn, counted from the one that has the words.
  const auto& weights = pool.asked().weights;
  const auto forward = weights.share_forward;
  const auto back = weights.share_back;
  const std::array<std::pair<int, double>, 6> shares{{{1, forward},
                                                      {-1, back},
                                                      {2, 0.85 * forward},
                                                      {-2, 0.65 * back},
                                                      {3, 0.3 * forward},
                                                      {4, 0.3 * forward}}};
  std::pmr::unordered_map<candidate*, std::pmr::vector<double>> borrowed(pool.arena());
  for (auto* giver : pool.leaders(spreading_leaders)) {
    if (!in_dialogue(*giver->bank, giver->seq)) {
      continue;
    }
    for (const auto& [offset, usual] : shares) {
      auto* taker = pool.add(*giver->bank, turn_at(*giver->bank, giver->seq, offset));
      if (taker == nullptr) {
        continue;
      }
      auto share = offset == 1 && asks(*giver) ? weights.share_to_answer : usual;
      if (offset == 1 ? is_exchange(*giver, *taker) : offset == -1 && is_exchange(*taker, *giver)) {
        share = weights.share_in_exchange;
      } else if (giver->known().type == record_type::message) {
        share *= weights.across_exchanges;
      }
      share *= is_tool_output(*giver) ? tool_factor : 1;
      auto& best = borrowed.try_emplace(taker, terms.size()).first->second;
      for (std::size_t i = 0; i < terms.size(); ++i) {
        best[i] = std::max(best[i], pool.named.terms[i] ? 0 : share * giver->matches[i]);
      }
    }
  }
  for (auto& [taker, best] : borrowed) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      taker->from(recall_signal::neighbours) +=
          terms[i].weight * best[i] * (taker->matches[i] > 0 ? pool.asked().weights.echo : 1) /
          unit;
    }
  }
}

void score_source(candidate_pool& pool) {
  for (auto& each : pool.all()) {
    if (pool.named.sources.contains(each.known().source())) {
      each.scale(recall_signal::source, 1 + pool.asked().weights.source);
    }
  }
}

void score_phrases(candidate_pool& pool) {
  // A long message shares a few pairs of words with any long text.
  const auto gain = pool.asked().weights.phrases * (1 - pool.asked().share_of_long());
  const auto& terms = pool.asked().words.terms;
  const auto pairs = pairs_in(pool.asked());
  if (pairs.empty()) {
    return;
  }
  for (auto* each : pool.leaders(read_leaders)) {
    double together = 0;
    for (const auto& [first, second] : pairs) {
      // The index tells which items are worth reading.
      if (each->matches[first] > 0 && each->matches[second] > 0 && each->load()) {
        together += closeness(each->words(), terms[first].id, terms[second].id);
      }
    }
    each->scale(recall_signal::phrases, 1 + gain * std::min(together, 3.0));
  }
}

void score_substance(candidate_pool& pool) {
  const auto& weights = pool.asked().weights;

  for (auto* each : pool.leaders(3 * read_leaders)) {
    if (each->known().type == record_type::message) {
      const auto traits = message_traits::of(each->known());
      if (traits.role == message_role::user || traits.also_speaks) {
        each->scale(recall_signal::substance, 1 + weights.user);
      } else if (is_tool_output(*each)) {
        each->scale(recall_signal::substance, tool_factor);
      }
    }
    // With an assistant, most messages ask something, and a session opens with small talk.
    if (each->known().type != record_type::message && in_dialogue(*each->bank, each->seq)) {
      const bool opens = turn_at(*each->bank, each->seq, -2) == 0;
      each->scale(recall_signal::substance,
                  (asks(*each) ? 1 - weights.asking : 1) * (opens ? 1 + weights.opening : 1));
    }
  }
}

void cap_by_trust(candidate_pool& pool) {
  using enum recall_signal;
  constexpr std::array borrowed{neighbours, session, feedback, substance};
  constexpr double about_as_well = 0.85;
  const auto support = [&](candidate& each) {
    return std::accumulate(
        borrowed.begin(), borrowed.end(), 0.0,
        [&](double sum, recall_signal signal) { return sum + each.from(signal); });
  };
  const auto differ_in_trust = [](const candidate& a, const candidate& b) {
    return a.known().trust != b.known().trust;
  };
  if (std::ranges::adjacent_find(pool.all(), differ_in_trust) == pool.all().end()) {
    return;
  }
  auto ranked = pool.leaders(pool.all().size());
  std::ranges::sort(ranked, std::greater(), [](candidate* each) { return each->from(words); });
  // For each trust, the most support that any rival above it has.
  std::array<std::optional<double>, 4> caps{};
  auto rival = ranked.begin();
  for (auto* each : ranked) {
    for (; rival != ranked.end() && (*rival)->from(words) >= about_as_well * each->from(words);
         ++rival) {
      for (auto& cap : std::span(caps).first(static_cast<std::size_t>((*rival)->known().trust))) {
        cap = std::max({cap.value_or(0), support(**rival), 0.0});
      }
    }
    const auto cap = caps.at(static_cast<std::size_t>(each->known().trust));
    if (const auto own = support(*each); cap && own > *cap && each->from(words) > 0) {
      for (const auto signal : borrowed) {
        each->from(signal) *= *cap / own;
      }
    }
  }
}

void score_feedback(candidate_pool& pool) {
  constexpr std::size_t feedback_terms = 24;
  const auto& asked = pool.asked();
  std::pmr::map<term, float> shared(pool.arena());
  for (auto* each : pool.loaded_leaders(lending_leaders)) {
    // A turn that is here only for its neighbours' words would mostly lend filler to itself.
    const bool lends = each->signals[static_cast<std::size_t>(recall_signal::words)] > 0 &&
                       in_dialogue(*each->bank, each->seq);
    auto words = lends ? each->words() : std::vector<term>();
    sort_unique(words);
    for (const auto word : words) {
      shared[word] += std::ranges::count(asked.words.terms, word, &query_term::id) == 0
                          ? static_cast<float>(each->relevance())
                          : 0;
    }
  }
  if (shared.empty()) {
    return;
  }
  std::vector<query_term> terms;
  terms.reserve(shared.size());
  for (const auto& [word, boost] : shared) {
    terms.push_back({word, boost});
  }
  std::deque<search_index> searched;
  std::vector<visible_index> indexes;
  for (const auto& bank : asked.banks) {
    indexes.push_back({&searched.emplace_back(segments_for_feedback(pool, bank)), bank.ceiling()});
  }
  auto related = weigh(std::move(terms), indexes);
  std::ranges::sort(related.terms, std::greater(), &query_term::weight);
  related.terms.resize(std::min(related.terms.size(), feedback_terms));
  for (std::size_t place = 0; place < searched.size(); ++place) {
    const auto& bank = asked.banks[place];
    const auto found = top_matches(searched[place], related, read_leaders,
                                   [&](seq_t seq) { return pool.admits(bank, seq) ? 1.0F : 0.0F; });
    for (const auto& each : found) {
      // It only reorders what has some relevance already.
      if (auto* known = pool.add(bank, each.seq); known->relevance() > 0) {
        known->from(recall_signal::feedback) +=
            asked.weights.feedback *
            std::min(1.0F, each.bm25 / found[std::min<std::size_t>(3, found.size() - 1)].bm25);
      }
    }
  }
}

} // namespace memactor::detail
