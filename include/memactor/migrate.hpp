#pragma once

#include <memactor/result.hpp>

#include <cstdint>

namespace memactor {

struct migration_report {
  std::uint64_t banks = 0;
  std::uint64_t records = 0;
  std::uint64_t tokens = 0;
};

/// Copies a store, with its ids and hashes, and verifies the copy. Each is a SQLite file or a
/// PostgreSQL URL. The source may be in use, and a second call copies only what is new. The
/// destination must be empty or hold an earlier copy, and nothing else may write to it meanwhile.
result<migration_report> migrate(const std::string& from, const std::string& to);

/// The same for some banks alone, into a store that may have others and be in use. Tokens and the
/// grants on `*` stay behind. Answers `conflict` if a bank shares copies with one that is not
/// named, since a forget cannot follow them to another store.
result<migration_report> migrate(const std::string& from, const std::string& to,
                                 const std::vector<std::string>& banks);

} // namespace memactor
