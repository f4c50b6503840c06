#pragma once

// What the followers of the `changes` operation share: `memactor trace` and the event stream.

#include "frontends/support.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

/// The cursor at the end of the log, for the request's bank and caller. Throws `failure`.
inline std::string end_of_log(const runtime& memory, changes_request request) {
  request.from_start = false;
  request.page = {.limit = 1};
  request.order = list_order::oldest;
  request.filter = {};
  return unwrap(memory.changes(std::move(request))).cursor;
}

/// Such a cursor is another store's, or this one's before it was restored. Both must be well
/// formed.
inline bool is_beyond(const std::string& cursor, const std::string& end) {
  // An agent's cursor is encrypted, and the runtime checks it.
  const bool are_numbers = !cursor.starts_with("0c") && !end.starts_with("0c");
  return are_numbers && std::stoull(cursor) > std::stoull(end);
}

} // namespace memactor::frontend
