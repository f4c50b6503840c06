#pragma once

#include "persistence/postgres/connection.hpp"

namespace memactor::detail {

/// Makes the schema `memactor`, or brings it up to date. Fails, having written nothing, on one that
/// is someone else's or newer. Returns the store's salt.
std::string prepare_schema(pg_connection& db);

std::uint64_t newest_pg_format();

} // namespace memactor::detail
