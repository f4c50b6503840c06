#pragma once

// Finding the items that a filter may let through, without looking at the others. Metadata, tags
// and authors are terms of the search index, so they are erased as words are.

#include "core/search/bm25.hpp"
#include "core/search/condition.hpp"

namespace memactor::detail {

/// Ascending. Nothing stands for every record.
using candidate_set = std::optional<std::vector<seq_t>>;

/// Adds the terms for an item's metadata, tags and author.
void add_field_terms(const payload& body, std::vector<token>& tokens);

/// Each gives all the items that pass, and perhaps some more.
candidate_set candidates_for(const search_index& index, const condition& wanted);
candidate_set candidates_tagged(const search_index& index, std::span<const std::string> any_of);
candidate_set candidates_by(const search_index& index, std::string_view author);

candidate_set intersection_of(candidate_set one, candidate_set other);

} // namespace memactor::detail
