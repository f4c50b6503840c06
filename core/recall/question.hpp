#pragma once

#include "core/read/reader.hpp"
#include "core/recall/period.hpp"
#include "core/recall/weights.hpp"

#include <memactor/search.hpp>

#include <set>

namespace memactor::detail {

/// From 0 to 1, slowly at first.
inline double rising(double amount, double half_at) {
  return amount * amount / (amount * amount + half_at * half_at);
}

/// A query, read once for every signal.
struct question {
  question(std::span<const reader> banks, const recall_request& request,
           const ranking_weights& weights);

  bool uses(recall_signal signal) const { return !off.contains(signal); }
  /// Without stop words. A script without spaces has about twice as many terms as words.
  std::size_t word_count() const { return std::min(sequence.size(), text.size() / 6); }
  /// Near 0 for a short question, and near 1 for a long message.
  double share_of_long() const {
    return rising(static_cast<double>(word_count()), weights.long_query_words);
  }
  /// Weighs terms by their rarity among the items that the readers are cleared for.
  weighted_query weigh_terms(std::vector<query_term> terms) const;

  /// The times that an item's text names, by the caller's clock.
  std::vector<time_span> times_in(const record& full, timestamp written) const {
    return spans_in(full.body.value().text, local_time{written, now.offset});
  }

  std::span<const reader> banks;
  const ranking_weights& weights;
  std::string text;
  local_time now;
  std::set<recall_signal> off;
  weighted_query words;
  /// Its words in order, without stop words.
  std::vector<term> sequence;
  period time;
  /// If it names a time: its other words, without those for conversing itself.
  std::vector<term> subject;
  bool wants_time = false;
  bool wants_latest = false;
};

/// The terms of every text that is one slip of the finger away from `word`.
std::vector<term> misspellings_of(analyser& analysis, const std::string& word);

} // namespace memactor::detail
