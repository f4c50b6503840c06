#pragma once

#include "core/search/segment.hpp"

#include <functional>

namespace memactor::detail {

/// A bank's segments, oldest first.
using search_index = std::vector<segment_ptr>;

struct query_term {
  term id = 0;
  float boost = 1;
  /// `boost` times the term's rarity; set by `weigh`.
  float weight = 0;
};

struct weighted_query {
  std::vector<query_term> terms;
  float average_length = 1;
  /// What a document of average length would score if it held each term once.
  float full_score = 0;
};

/// The distinct terms to search for. Stop words count only when there is nothing else.
std::vector<query_term> query_terms(std::span<const token> tokens);

const segment& segment_holding(const search_index& index, seq_t seq);

struct visible_index {
  const search_index* segments = nullptr;
  sensitivity_level ceiling = sensitivity_level::restricted;
};

/// Pools the statistics of several banks, so that their scores can be compared. It drops the terms
/// that none of them has.
weighted_query weigh(std::vector<query_term> terms, std::span<const visible_index> indexes);

/// The order in which scores are added up. After the rare terms, most documents that have a common
/// one are known to be out of the race.
std::vector<query_term> rarest_first(const weighted_query& query);

/// The part of a term's weight that a document earns.
float saturation(float frequency, float length, float average_length);
/// The same with another `b`.
float saturation(float frequency, float length, float average_length, float length_penalty);

struct match {
  seq_t seq = 0;
  float bm25 = 0;
  float prior = 1;

  float score() const { return bm25 * prior; }
};

/// From 0, which rules a document out, to 1.
using prior_function = std::function<float(seq_t)>;

/// The most that the prior can be for any document within these extremes.
using prior_bound = std::function<float(const segment_extremes&)>;

/// The best `limit` matches, best first and the newer first among equals. It skips what cannot make
/// the cut, and gives what scoring every document would give.
std::vector<match> top_matches(const search_index& index, const weighted_query& query,
                               std::size_t limit, const prior_function& prior,
                               const prior_bound& bound = nullptr);

/// The same among these records alone, which are ascending.
std::vector<match> top_matches_among(std::span<const seq_t> seqs, const search_index& index,
                                     const weighted_query& query, std::size_t limit,
                                     const prior_function& prior);

} // namespace memactor::detail
