#pragma once

// Reads for agents that wait for items, and take them as tasks.

#include "core/read/reader.hpp"
#include "core/write/claims.hpp"

namespace memactor::detail {

/// A watcher's place is the last record that it has passed. As a cursor, it looks like that
/// record's id.
std::string watch_cursor(const record_address& place);
/// Fails on text that is no cursor.
record_address parse_watch_cursor(std::string_view cursor);

/// The next items after the record `after`.
watch_reply items_after(const reader& bank, seq_t after, std::uint64_t limit);

/// Whether an item that fails the filter now fails it for good, and the reverse.
bool is_lasting(const item_filter& filter);

/// No task before `first_open` is left to do.
task_shortlist shortlist_tasks(const reader& bank, seq_t first_open);

tasks_reply list_tasks(const reader& bank, const tasks_request& request);

} // namespace memactor::detail
