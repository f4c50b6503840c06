#pragma once

// Rebuilding a bank from its store.

#include "core/tiers/view.hpp"
#include "persistence/log_store.hpp"

#include <memactor/audit.hpp>

namespace memactor::detail {

/// A bank's state and its three tiers, at one sequence number.
struct woken_bank {
  state_ptr state;
  working_tier working;
  session_tier session;
  semantic_tier semantic;

  bank_view view() const { return {state, working.part(), session.part(), semantic.part()}; }
};

/// Applies the next records, up to `last` at most, checking each against the chain.
std::vector<record_ptr> replay_some(record_log& store, bank_state& state, seq_t last);

/// A state without records, for a bank that the store has.
bank_state state_at_genesis(record_log& store, bank_id bank);

/// A bank that has no records yet.
woken_bank empty_bank(const config& settings);

/// Reads the stored checkpoints, and the log wherever one is missing. `rebuilt` receives those that
/// it had to make again.
woken_bank wake_bank(log_store& store, const bank_head& head, const config& settings,
                     const std::function<void(derived_blob)>& rebuilt);

verify_reply verify_bank(record_log& store, bank_id bank,
                         const std::optional<signed_checkpoint>& witness);

/// Where the first checkpoint starts that a wake would take, and that is not what the log gives. 0
/// if there is none. The chain must be sound.
seq_t first_wrong_checkpoint(log_store& store, bank_id bank, const std::string& language);

/// Calls `visit` for every bank after `position`, erased ones included, until it returns false.
void for_each_bank(record_log& store, std::uint64_t position,
                   const std::function<bool(const bank_row&)>& visit);

} // namespace memactor::detail
