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

} // namespace memactor
