#pragma once

#include "persistence/log_store.hpp"

#include <memactor/migrate.hpp>

namespace memactor::detail {

/// Replays `from`'s log into `to`, which must be empty or hold an earlier copy, and verifies it.
migration_report copy_store(log_store& from, log_store& to);

/// Has `fill` write a store at a temporary name, which becomes `path` once it is whole. Fails with
/// `conflict` if that is taken. Returns its size.
std::uint64_t write_new_store(const std::string& path,
                              const std::function<void(const std::string& draft)>& fill);

} // namespace memactor::detail
