#pragma once

#include "core/read/reader.hpp"
#include "core/recall/dates.hpp"

#include <memactor/search.hpp>

#include <set>

namespace memactor::detail {

/// A query, read once for every signal.
struct question {
  question(std::span<const reader> banks, const recall_request& request);

  bool uses(recall_signal signal) const { return !off.contains(signal); }
  /// Weighs terms by their rarity among the items that the readers are cleared for.
  weighted_query weigh_terms(std::vector<query_term> terms) const;

  std::span<const reader> banks;
  std::set<recall_signal> off;
  weighted_query words;
  /// Its words in order, without stop words.
  std::vector<term> sequence;
  std::vector<time_span> spans;
  bool wants_time = false;
};

/// The terms of every text that is one slip of the finger away from `word`.
std::vector<term> misspellings_of(analyser& analysis, const std::string& word);

} // namespace memactor::detail
