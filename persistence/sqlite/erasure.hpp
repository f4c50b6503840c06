#pragma once

// Storing and destroying bytes that may have to be erased.

#include "core/ledger/record.hpp"
#include "persistence/sqlite/connection.hpp"

namespace memactor::detail {

/// Reuses a freed row if one is about the right size.
std::uint64_t store_blob(connection& db, std::string_view bytes);
void free_blob(connection& db, std::uint64_t blob);

/// Zeroes the payloads that an erase record covers and the blobs derived from them, marks their
/// copies as due, and notes the purge that is now owed.
///
/// Zeroing takes as much room in the write-ahead log as it covers. With `in_steps`, for a whole
/// bank, that is left to `finish_destroying`.
void destroy(connection& db, bank_id bank, const header& erasure, bool in_steps);

/// Zeroes what was left to it, in small transactions. False if a reader kept the log from being
/// emptied between two.
bool finish_destroying(connection& db);

/// Frees the pages that zeroed payloads and blobs take. Shortening their rows in place would leave
/// copies of their neighbours behind, so it copies the tables in one transaction.
void reclaim_space(connection& db);

/// Moves the write-ahead log into the database and empties it. False if a reader was in the way.
bool empty_log(connection& db);

} // namespace memactor::detail
