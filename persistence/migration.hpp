#pragma once

#include "persistence/log_store.hpp"

#include <memactor/migrate.hpp>

namespace memactor::detail {

/// Replays `from`'s log into `to`, which must be empty or hold an earlier copy, and verifies it.
migration_report copy_store(log_store& from, log_store& to);

} // namespace memactor::detail
