#pragma once

// Reads that go through a bank in order.

#include "core/read/reader.hpp"

#include <memactor/search.hpp>
#include <memactor/undo.hpp>

namespace memactor::detail {

get_reply get_item(const reader& bank, const get_request& request);
list_reply list_items(const reader& bank, const list_request& request);
grep_reply grep_items(const reader& bank, const grep_request& request);
sessions_reply list_sessions(const reader& bank, const sessions_request& request);
lineage_reply trace_lineage(const reader& bank, const lineage_request& request);

/// Adds one bank to a status. Call `finish_status` after the last.
void add_status(const reader& bank, status_reply& status);
void finish_status(status_reply& status);

/// What an item adds to a page: its metadata, vector and images count as much as its text.
std::size_t bytes_in_reply(const reader& bank, seq_t seq, const item& shown);

/// Walks one page. `take` returns the bytes it added to the reply, or nothing if it passed the
/// record over. Returns the next page's cursor, if any record for which `wanted` holds is left.
std::optional<std::string> walk_page(const reader& bank, const page_options& page, list_order order,
                                     const std::function<bool(seq_t)>& wanted,
                                     const std::function<std::optional<std::size_t>(seq_t)>& take);

} // namespace memactor::detail
