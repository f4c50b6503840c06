#pragma once

// The ledger's protocol. A bank has one ledger, which checks rights and orders its writes.

#include "core/lifecycle/extraction.hpp"
#include "core/lifecycle/sweep.hpp"
#include "core/prompt/align.hpp"
#include "core/summary/plan.hpp"
#include "core/write/claims.hpp"
#include "core/write/forks.hpp"
#include "core/write/revisions.hpp"
#include "core/write/undo.hpp"
#include "messages/common.hpp"

#include <memactor/audit.hpp>
#include <memactor/rights.hpp>
#include <memactor/trace.hpp>
#include <memactor/undo.hpp>

namespace memactor::detail {

/// Stores notes or copies.
struct add_items {
  std::vector<item_draft> drafts;
};

/// Stores the items of an import, which may refer to each other.
struct import_drafts {
  import_items_request request;
  std::vector<item_draft> drafts;
};

/// Stores a fact's new version. Fails with `conflict` if the request expects another one.
struct add_fact {
  set_fact_request request;
  item_draft draft;
};

/// Pins, unpins or promotes.
struct add_marks {
  record_type mark;
  std::vector<std::string> ids;
};

/// Closes a session or clears its working window.
struct add_session_bound {
  record_type bound;
  std::string session;
};

/// Stores a conversation's new messages, unless the session has changed since they were aligned.
struct update_session {
  std::string session;
  session_update update;
  alignment mode;
};

/// Notes how a prompt was cut, so that the next one can start in the same way.
struct record_prompt {
  bank_id bank;
  seq_t session;
  std::string detail;
  /// The message whose outline it takes the place of, or 0.
  seq_t prompted_turn = 0;
};

struct logged_read {
  std::optional<std::string> agent;
  std::string op;
  std::vector<std::string> ids;
};

/// Adds reads to the audit trail.
struct log_reads {
  std::vector<logged_read> reads;
};

/// Fails with `cause`, unless the call's key shows it to be a repeat. A repeat must get its receipt
/// even if it could not be prepared again.
struct refuse_unless_repeated {
  error cause;
};

/// Claims the first of the tasks that is free. It is outdated if none is.
struct claim_task {
  std::shared_ptr<const task_shortlist> tasks;
  double lease_seconds;
};

/// Puts on record the leases that have run out.
struct end_lapsed_leases {};

struct keep_events {
  std::vector<trace_event> events;
};

/// One write of a `transact`.
using step_command =
    std::variant<refuse_unless_repeated, add_items, add_fact, add_marks, add_session_bound,
                 update_session, log_event_request, retract_request, revision, renew_claim_request,
                 release_claim_request>;

/// Several writes as one transaction, under conditions. It is outdated if any of them is.
struct command_group {
  std::vector<write_condition> conditions{};
  std::vector<step_command> steps{};
};

/// What a ledger can write. Of a plan or a proposal it takes the parts that still apply.
using command =
    std::variant<add_items, import_drafts, add_fact, add_marks, add_session_bound, update_session,
                 record_prompt, log_reads, refuse_unless_repeated, log_event_request, grant_request,
                 revoke_request, rollback_request, retract_request, revision, forget_order,
                 compaction_plan, sweep_proposal, extraction_proposal, claim_task,
                 renew_claim_request, release_claim_request, end_lapsed_leases, command_group,
                 fork_plan, keep_events>;

/// A command's transaction.
struct commit {
  /// Some state that includes it.
  state_ptr state;
  access rights;
  /// 0 if there was nothing to write.
  seq_t first = 0;
  seq_t last = 0;
  digest hash{};
  /// The call's key was used before. This is that transaction, and `hash` is not set.
  bool repeated = false;
  /// The command was prepared on a view that no longer holds, so nothing was written.
  bool outdated = false;
  /// A view that includes it, if one was asked for and the bank could give it.
  std::optional<bank_snapshot> snapshot{};
  /// For a `command_group` that is no repeat: see `transaction::step_ends`.
  std::vector<seq_t> step_ends{};
};

/// Answered once the command is durable. Fails with the command's own error, or with `denied`,
/// `timeout`, `corrupt` or `unavailable`. After `unavailable` it may have been stored.
struct write_request {
  using reply = commit;

  caller from;
  std::string bank;
  agent_role needs;
  command what;
  /// Spares a caller that reads next a second visit.
  bool wants_snapshot = false;
};

/// Holds a view back until the bank has news after a record, or for a while. News is anything that
/// may bring an item or free a task.
struct wait_for_news {
  record_address after;
  deadline until;
};

/// Answered with a view that holds every write which any process acknowledged before the request.
/// Fails with `denied`, `timeout`, `corrupt` or `unavailable`.
struct view_request {
  using reply = bank_snapshot;

  caller from;
  std::string bank;
  agent_role needs;
  /// With this, the view need only hold the news. The request may also fail with `cancelled`.
  std::optional<wait_for_news> wait{};
};

/// From a ledger to itself, while requests wait for news: see if another process has written.
struct poll_store {
  /// Only the newest counts.
  std::uint64_t number;
};

} // namespace memactor::detail
