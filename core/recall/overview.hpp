#pragma once

#include "core/recall/pool.hpp"

namespace memactor::detail {

/// Whether the question names a time and no subject. Without an embedder, a word or two that no
/// candidate has are taken for none.
bool asks_for_overview(candidate_pool& pool, bool has_vectors);

/// For a question that names a time and no subject: ranks the period's own items, so that the best
/// `count` are spread over all of it. False, with nothing changed, if the period has none.
bool score_overview(candidate_pool& pool, std::size_t count);

} // namespace memactor::detail
