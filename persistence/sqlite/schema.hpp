#pragma once

#include "persistence/sqlite/connection.hpp"

#include <span>

namespace memactor::detail {

/// Step `n` takes a store from format `n` to format `n + 1`; the first makes it. A released step
/// never changes.
std::span<const char* const> schema_steps();

/// The store's format, or 0 for an empty database. Fails, having written nothing, on a database
/// that is someone else's or is newer than `newest`.
std::uint64_t stored_format(connection& db, const std::string& path, std::uint64_t newest);

/// Runs the steps that the store lacks, in one transaction.
void upgrade_schema(connection& db, const std::string& path, std::span<const char* const> steps);

} // namespace memactor::detail
