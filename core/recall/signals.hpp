#pragma once

// Each signal adds to the relevance of the candidates in a pool, or scales it. Relevance is in
// units of the best match of the words alone.

#include "core/recall/pool.hpp"
#include "core/recall/recall.hpp"

namespace memactor::detail {

/// How many of the best candidates have their text read.
inline constexpr std::size_t read_leaders = 60;

/// BM25 over an item's own text and source. Returns the unit: the best such score.
double score_words(candidate_pool& pool);

/// In a dialogue, the words of the turns around an item. An answer seldom repeats its question.
void score_neighbours(candidate_pool& pool, double unit);

/// How well the item's session, and the stretch of it around the item, cover the question.
void score_session(candidate_pool& pool, double unit);

/// Favours the items of a source that the question names.
void score_source(candidate_pool& pool);

/// Favours the items written in a time that the question names, or speaking of that time.
void score_time(candidate_pool& pool);

/// For a question about the present, favours the newer of the items that cover it about as well.
void score_latest(candidate_pool& pool);
/// For a long message, favours the turns of the last days.
void score_recent(candidate_pool& pool);

/// After `score_vectors`: favours the turns of a session or a stretch with many like ones.
void score_likeness_around(candidate_pool& pool);
/// Marks a turn down for each better one of its session.
void score_crowding(candidate_pool& pool);

/// Favours the question's words in the question's order, or close together.
void score_phrases(candidate_pool& pool);

/// In a dialogue, favours turns that tell something over those that ask or only acknowledge, and
/// what people said over what tools returned.
void score_substance(candidate_pool& pool);

/// Brings in items that share the rare words of the best ones.
void score_feedback(candidate_pool& pool);

/// Copies of a claim vouch for each other through their session and their neighbours. So no item
/// gets more from those than a more trusted one whose own words match about as well.
void cap_by_trust(candidate_pool& pool);

/// Brings in the `count` items nearest to the query's vector. Returns the best similarity.
double score_vectors(candidate_pool& pool, const recall_aids& aids, std::size_t count);

/// Has the reranker judge the leading candidates.
void score_reranked(candidate_pool& pool, const recall_aids& aids);

} // namespace memactor::detail
