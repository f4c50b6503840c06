#pragma once

// Claims on tasks. A claim is named by its first record, so no two ever have the same name.

#include "core/ledger/transaction.hpp"

#include <memactor/teams.hpp>

namespace memactor::detail {

/// The oldest items that a filter matches and that are not done. It is made on a view, and stays
/// good as tasks come and go, since every newer task is behind all of these.
struct task_shortlist {
  bank_id bank = 0;
  seq_t last_rollback = 0;
  sensitivity_level clearance = sensitivity_level::public_;
  /// Ascending. Those that were claimed are among them, as they may become free again.
  std::vector<seq_t> candidates{};
  /// No task before this one was left to do.
  seq_t first_open = 1;
  bool had_free = false;
  /// When the first of the candidates' leases ends.
  timestamp first_lapse = never;

  bool applies_to(const bank_state& state, const access& rights) const {
    return bank == state.id && last_rollback == state.last_rollback &&
           clearance == rights.terms.clearance;
  }
};

/// `claimed` only while a lease runs.
task_state state_of_task(const bank_state& state, const task_history& task, timestamp now);

/// Fails unless a lease may be this long.
void check_lease(double seconds);

/// Claims the first candidate that is free. False, with nothing written, if none is.
bool claim_first_free(transaction& writing, const task_shortlist& tasks, double lease_seconds);

/// The seq of a claim that still holds, and that the caller may act on. Fails with `conflict`, or
/// with `denied` for another agent's.
seq_t require_claim(const transaction& writing, std::string_view claim);

void renew_claim(transaction& writing, const renew_claim_request& request);
void release_claim(transaction& writing, const release_claim_request& request);

/// Puts on record the leases that have run out. They are free without that.
void record_lapses(transaction& writing);

/// `never` if there is no lease.
timestamp first_lease_end(const bank_state& state);

} // namespace memactor::detail
