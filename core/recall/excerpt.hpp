#pragma once

// The part of a long item that is worth showing for a query.

#include "core/search/analyser.hpp"

#include <set>

namespace memactor::detail {

inline constexpr std::size_t excerpt_bytes = 700;

/// The stems of a text's words and of the parts of its identifiers, without stop words.
std::set<term> terms_in(analyser& analysis, std::string_view text);

/// Where the stretch starts that holds most of the query's words. 0 for a short text.
std::size_t best_excerpt_offset(analyser& analysis, std::string_view text, std::string_view query,
                                std::size_t max_bytes = excerpt_bytes);
std::size_t best_excerpt_offset(analyser& analysis, std::string_view text,
                                const std::set<term>& asked, std::size_t max_bytes = excerpt_bytes);

/// About `max_bytes` from there, on one line, with an ellipsis for each end that is cut.
std::string excerpt_at(std::string_view text, std::size_t offset,
                       std::size_t max_bytes = excerpt_bytes);

} // namespace memactor::detail
