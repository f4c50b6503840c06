// The weights were tuned on half of LoCoMo; docs/benchmarks.md has the other half's figures.

#include "core/recall/signals.hpp"

#include "core/recall/dialogue.hpp"
#include "core/search/document.hpp"

#include <map>
#include <numeric>

namespace memactor::detail {
namespace {

/// The candidates whose neighbours are brought in, and those whose text is read.
constexpr std::size_t spreading_leaders = 60;
constexpr std::size_t read_leaders = 60;
constexpr std::size_t lending_leaders = 5;

/// In a dialogue, a speaker's name in a text is mostly the other one addressing them.
constexpr double address_share = 0.3;
/// What the turn after a question gets of its words.
constexpr double answer_share = 0.7;
/// A borrowed word that the turn has already says less than one that it lacks.
constexpr double echo_share = 0.4;
constexpr double session_saturation = 1.0;
constexpr double session_weight = 0.5;
constexpr double source_factor = 1.6;
constexpr double days_after_to_halve = 5;
constexpr double days_before_to_halve = 1;
/// The relevance that falling within a named time gives by itself.
constexpr double time_alone = 0.1;
constexpr double time_weight = 1.5;
/// For an item that speaks of the named time; more if it was written far from it.
constexpr double spoken_time_factor = 1.3;
constexpr double spoken_time_extra = 0.8;
/// For an item that names any time, when the question asks for one.
constexpr double dated_answer_factor = 1.4;
constexpr double near_share = 0.5;
constexpr double phrase_weight = 0.1;
constexpr double length_power = 0.1;
constexpr double asking_factor = 0.9;
/// News comes in the first exchange of a session.
constexpr double opening_factor = 1.15;
constexpr double feedback_weight = 0.35;

bool asks(const candidate& turn) {
  return segment_holding(*turn.bank->view().index, turn.seq).frequency(question_mark(), turn.seq) >
         0;
}

named_sources sources_named(candidate_pool& pool) {
  const auto& terms = pool.asked().words.terms;
  named_sources named{std::vector<bool>(terms.size()), {}};
  std::set<name_hash> seen;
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
  const std::array<std::pair<int, double>, 6> shares{
      {{1, 0.35}, {-1, 0.3}, {2, 0.3}, {-2, 0.2}, {3, 0.1}, {4, 0.1}}};
  std::map<candidate*, std::vector<double>> borrowed;
  for (auto* giver : pool.leaders(spreading_leaders)) {
    if (!in_dialogue(*giver->bank, giver->seq)) {
      continue;
    }
    for (const auto& [offset, usual] : shares) {
      auto* taker = pool.add(*giver->bank, turn_at(*giver->bank, giver->seq, offset));
      if (taker == nullptr) {
        continue;
      }
      const auto share = offset == 1 && asks(*giver) ? answer_share : usual;
      auto& best = borrowed.try_emplace(taker, terms.size()).first->second;
      for (std::size_t i = 0; i < terms.size(); ++i) {
        best[i] = std::max(best[i], pool.named.terms[i] ? 0 : share * giver->matches[i]);
      }
    }
  }
  for (auto& [taker, best] : borrowed) {
    for (std::size_t i = 0; i < terms.size(); ++i) {
      taker->from(recall_signal::neighbours) +=
          terms[i].weight * best[i] * (taker->matches[i] > 0 ? echo_share : 1) / unit;
    }
  }
}

void score_session(candidate_pool& pool, double unit) {
  const auto& terms = pool.asked().words.terms;
  std::map<std::pair<const reader*, seq_t>, std::vector<double>> sums;
  for (const auto& each : pool.all()) {
    auto& sum = sums.try_emplace({each.bank, each.known().session}, terms.size()).first->second;
    std::ranges::transform(sum, each.matches, sum.begin(), std::plus());
  }
  for (auto& each : pool.all()) {
    // An item outside any session is its own, so that it stands level with those inside one.
    const auto& sum = sums[{each.bank, each.known().session}];
    const bool alone = each.known().session == 0;
    for (std::size_t i = 0; i < terms.size() && each.relevance() > 0; ++i) {
      const double held = alone ? each.matches[i] : sum[i];
      const auto worth =
          pool.named.terms[i] ? 0 : terms[i].weight * held / (held + session_saturation) / unit;
      each.from(recall_signal::session) += session_weight * worth;
    }
  }
}

void score_source(candidate_pool& pool) {
  for (auto& each : pool.all()) {
    if (pool.named.sources.contains(each.known().source())) {
      each.scale(recall_signal::source, source_factor);
    }
  }
}

double nearness(timestamp time, std::span<const time_span> spans) {
  double best = 0;
  for (const auto& span : spans) {
    // People tell of things in the days after them, and of plans just before.
    const auto days_after = age_seconds(span.until, time) / 86'400;
    const auto days_before = age_seconds(time, span.since) / 86'400;
    best = std::max(
        best, std::exp2(-days_after / days_after_to_halve - days_before / days_before_to_halve));
  }
  return best;
}

void score_time(candidate_pool& pool) {
  const auto& asked = pool.asked();
  if (asked.spans.empty() && !asked.wants_time) {
    return;
  }
  for (auto& each : pool.all()) {
    const auto near = nearness(each.known().time, asked.spans);
    each.from(recall_signal::time) += near > 0.5 ? time_alone * near : 0;
    each.scale(recall_signal::time, 1 + time_weight * near);
  }
  for (auto* each : pool.loaded_leaders(read_leaders)) {
    const auto spoken = spans_in(each->full->body.value().text, each->known().time);
    const bool meets = std::ranges::any_of(spoken, [&](const time_span& own) {
      return std::ranges::any_of(asked.spans, [&](const time_span& span) {
        return own.overlaps(span) && own.until - own.since <= 8 * (span.until - span.since);
      });
    });
    if (meets) {
      each->scale(recall_signal::time,
                  spoken_time_factor +
                      spoken_time_extra * (1 - nearness(each->known().time, asked.spans)));
    } else if (asked.wants_time && !spoken.empty()) {
      each->scale(recall_signal::time, dated_answer_factor);
    }
  }
}

void score_phrases(candidate_pool& pool) {
  constexpr std::ptrdiff_t window = 4;
  constexpr std::size_t max_pairs = 32;
  const auto& sequence = pool.asked().sequence;
  for (auto* each :
       sequence.size() < 2 ? std::vector<candidate*>() : pool.loaded_leaders(read_leaders)) {
    double together = 0;
    for (std::size_t i = 0; i + 1 < sequence.size() && i < max_pairs; ++i) {
      double best = 0;
      const auto& words = each->words;
      for (auto at = words.begin(); (at = std::find(at, words.end(), sequence[i])) != words.end();
           ++at) {
        const auto first = at - std::min(window, at - words.begin());
        const auto last = at + std::min(window + 1, words.end() - at);
        const bool adjacent = at + 1 != words.end() && at[1] == sequence[i + 1];
        best = std::max(best, adjacent                                          ? 1
                              : std::find(first, last, sequence[i + 1]) != last ? near_share
                                                                                : 0);
      }
      together += best;
    }
    each->scale(recall_signal::phrases, 1 + phrase_weight * std::min(together, 3.0));
  }
}

void score_substance(candidate_pool& pool) {
  const auto average = pool.asked().words.average_length;
  for (auto* each : pool.leaders(3 * read_leaders)) {
    if (in_dialogue(*each->bank, each->seq)) {
      const bool opens = turn_at(*each->bank, each->seq, -2) == 0;
      const auto size = std::min(2.0, (each->length + 2.0) / (average + 2));
      each->scale(recall_signal::substance, std::pow(size, length_power) *
                                                (asks(*each) ? asking_factor : 1) *
                                                (opens ? opening_factor : 1));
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
  constexpr std::size_t feedback_terms = 12;
  const auto& asked = pool.asked();
  std::map<term, float> shared;
  for (const auto* each : pool.loaded_leaders(lending_leaders)) {
    // A turn that is here only for its neighbours' words would mostly lend filler to itself.
    const bool lends = each->signals[static_cast<std::size_t>(recall_signal::words)] > 0 &&
                       in_dialogue(*each->bank, each->seq);
    for (const auto word :
         lends ? std::set(each->words.begin(), each->words.end()) : std::set<term>()) {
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
  auto related = asked.weigh_terms(std::move(terms));
  std::ranges::sort(related.terms, std::greater(), &query_term::weight);
  related.terms.resize(std::min(related.terms.size(), feedback_terms));
  for (const auto& bank : asked.banks) {
    const auto found = top_matches(*bank.view().index, related, read_leaders,
                                   [&](seq_t seq) { return pool.admits(bank, seq) ? 1.0F : 0.0F; });
    for (const auto& each : found) {
      // It only reorders what has some relevance already.
      if (auto* known = pool.add(bank, each.seq); known->relevance() > 0) {
        known->from(recall_signal::feedback) +=
            feedback_weight *
            std::min(1.0F, each.bm25 / found[std::min<std::size_t>(3, found.size() - 1)].bm25);
      }
    }
  }
}

} // namespace memactor::detail
