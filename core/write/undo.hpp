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

/// The records that the request would retract, ascending. Among them is the mark of each revision
/// that it undoes.
std::vector<seq_t> plan_retract(const bank_state& state, access rights,
                                const retract_request& request);

void add_retraction(transaction& writing, const retract_request& request);

/// The earlier versions that stand again once these records are retracted.
std::vector<seq_t> restored_by(const bank_state& state, std::span<const seq_t> retracted);

/// Whether the filter leaves any item out for what that item is.
bool has_condition(const item_filter& filter);

/// Fails unless the request has exactly one selector.
void check_selector(const forget_request& request);

/// A forget of one bank.
struct forget_order {
  forget_request request;
  /// What its `matching` found in a view of the bank `matched_in`.
  std::vector<seq_t> matches{};
  bank_id matched_in = 0;
  /// Retention spares the other versions of an item, which may not have expired.
  bool spares_versions = false;
};

/// The records that the forget would erase, ascending.
std::vector<seq_t> plan_forget(const bank_state& state, const access& rights,
                               const forget_order& order);

/// False, with nothing written, if its matches are those of another bank of the same name.
bool add_forget(transaction& writing, const forget_order& order);

/// The records that the erase record at `seq` erased.
std::vector<seq_t> erased_by(const bank_state& state, seq_t seq);

} // namespace memactor::detail
