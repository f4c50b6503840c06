#pragma once

// What a rollback retracts and what a forget erases.

#include "core/ledger/transaction.hpp"

#include <memactor/undo.hpp>

namespace memactor::detail {

/// The seq of the transaction's first record. Fails with `not_found`.
seq_t require_transaction(const bank_state& state, std::string_view id);

/// The records that the rollback would retract, ascending. Empty if it was already done.
std::vector<seq_t> plan_rollback(const bank_state& state, const access& rights,
                                 const rollback_request& request);
void add_rollback(transaction& writing, const rollback_request& request);

/// Fails unless the request has exactly one selector.
void check_selector(const forget_request& request);

/// The records that the forget would erase, ascending.
std::vector<seq_t> plan_forget(const bank_state& state, const access& rights,
                               const forget_request& request);
void add_forget(transaction& writing, const forget_request& request);

/// The records that the erase record at `seq` erased.
std::vector<seq_t> erased_by(const bank_state& state, seq_t seq);

} // namespace memactor::detail
