#pragma once

// The SQLite databases of pyagent-context, OpenLCM and notmemory.

#include "frontends/transfer/item_source.hpp"

namespace memactor::frontend {

inline constexpr std::string_view sqlite_signature{"SQLite format 3\0", 16};

/// False for a pipe, which it leaves unread.
bool is_sqlite_file(const std::string& path);

/// Tells whose database it is by its tables. Throws `failure`.
std::unique_ptr<item_source> open_database_file(const std::string& path);

} // namespace memactor::frontend
