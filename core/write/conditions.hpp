#pragma once

// What a `transact` requires.

#include "core/ledger/transaction.hpp"

#include <memactor/teams.hpp>

namespace memactor::detail {

/// Fails unless each condition is of exactly one kind, and whole.
void check_conditions(std::span<const write_condition> conditions);

/// Fails with `conflict` at the first that does not hold, and names it.
void require_conditions(const transaction& writing, std::span<const write_condition> conditions);

/// The error of one of the `writes`, as an error of the whole request.
error within_write(std::size_t index, const error& cause);

} // namespace memactor::detail
