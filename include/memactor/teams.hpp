#pragma once

// Requests and replies for agents that work together on one bank.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// The most `writes` of one `transact`, and the most conditions.
inline constexpr std::size_t max_transaction_writes = 1000;
/// The longest lease: a week.
inline constexpr double max_lease_seconds = 7 * 86'400;

/// Something that must hold for a `transact`. Give `subject`, `name` and `version`, or exactly one
/// of the others.
struct write_condition {
  std::optional<std::string> subject{};
  std::optional<std::string> name{};
  /// The fact's current version; 0 means that there is none.
  std::optional<std::uint64_t> version{};
  /// This item is still live.
  std::optional<std::string> id{};
  /// This is the bank's last record.
  std::optional<std::uint64_t> seq{};
  /// The caller still holds this claim.
  std::optional<std::string> claim{};
};

/// Makes several writes as one transaction, all or none, provided that every condition holds. Each
/// write sees those before it. `as_write` makes one of a typed request.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `conflict` if a condition fails, with its place as the error's `field`, and `too_large`
/// past `max_transaction_writes`. Otherwise it fails as the write at fault would.
struct transact_request {
  std::string bank{};
  /// Requests with their `op`, and without `bank`, `agent`, `key` or `cycle`. An `op` is one of
  /// `append`, `save_note`, `set_fact`, `add_messages`, `revise`, `retract`, `pin`, `unpin`,
  /// `promote`, `close_session`, `clear_working`, `log_event`, `renew_claim` and `release_claim`.
  std::vector<boost::json::object> writes{};
  std::vector<write_condition> require{};
  call_options call{};
};
struct transact_reply {
  /// Each write's own reply, without a receipt.
  std::vector<boost::json::object> results;
  write_receipt receipt;
};

/// Returns the items after `cursor` that pass `filter`, oldest first, and waits if there are none.
/// To follow a bank, call it again with each reply's `cursor`, or use `runtime::follow`. It gives
/// every version of a fact, and passes over an item that is gone by the time it is read.
///
/// Needs the `read` role. Only reads. The bank need not exist yet.
/// Answers `too_large` for a wait over `limits.wait_ms`, `overloaded` past `limits.watchers`, and
/// `conflict` for a cursor beyond the bank's end, as after a restore.
struct watch_request {
  std::string bank{};
  item_filter filter{};
  /// From the last reply, or the id of the last item that was handled.
  std::optional<std::string> cursor{};
  /// Without a cursor: start at the bank's first item, and not from now.
  bool from_start = false;
  /// It is added to the usual deadline, and ends before a `call.timeout_ms`.
  std::uint64_t wait_ms = 0;
  /// From 1 to 1,000.
  std::uint64_t limit = 100;
  call_options call{};
};
struct watch_reply {
  /// Empty if the wait ran out.
  std::vector<item> items;
  std::string cursor;
};

/// Takes the oldest item that passes `filter` and is neither claimed nor done, and waits if there
/// is none. The claim lasts until it is released or its lease runs out, through restarts. It covers
/// the item's later versions too.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Its wait is limited as that of `watch` is.
struct claim_request {
  std::string bank{};
  item_filter filter{};
  double lease_seconds = 60;
  std::uint64_t wait_ms = 0;
  call_options call{};
};
/// Without a task, all but the receipt are absent.
struct claim_reply {
  std::optional<memactor::item> item;
  /// For `renew_claim`, `release_claim` and a `write_condition`.
  std::optional<std::string> claim;
  std::optional<timestamp> lease_ends;
  /// 1 for the first claim of this task.
  std::optional<std::uint64_t> attempt;
  write_receipt receipt;
};

/// Makes a claim's lease end `lease_seconds` from now.
///
/// Needs the `write` role for the agent's own claim, and `admin` for another's. Writes, and takes a
/// `key`.
/// Answers `conflict` once the claim is released or lapsed, or its task is retracted or erased.
struct renew_claim_request {
  std::string bank{};
  std::string claim{};
  double lease_seconds = 60;
  call_options call{};
};
struct renew_claim_reply {
  timestamp lease_ends;
  write_receipt receipt;
};

/// Gives a claim up. To post a result only while the claim holds, put both in one `transact`.
///
/// Needs the same role, and fails in the same way, as `renew_claim`.
struct release_claim_request {
  std::string bank{};
  std::string claim{};
  /// The task is finished, and nobody can claim it again. Rolling this back reopens it.
  bool done = false;
  call_options call{};
};
using release_claim_reply = receipt_reply;

enum class task_state : std::uint8_t { open, claimed, done };

struct task_info {
  /// The item, in the version that was last claimed.
  std::string id;
  task_state state = task_state::open;
  /// Who claimed it last. Absent for the store's owner.
  std::optional<std::string> agent;
  /// How often it has been claimed.
  std::uint64_t attempts = 0;
  /// These two are set while it is claimed.
  std::optional<std::string> claim;
  std::optional<timestamp> lease_ends;
};

/// Returns a page of the items that have ever been claimed, oldest first, each with its state.
///
/// Needs the `read` role. Only reads.
struct tasks_request {
  std::string bank{};
  std::optional<task_state> state{};
  page_options page{};
  call_options call{};
};
struct tasks_reply {
  std::vector<task_info> tasks;
  std::optional<std::string> cursor;
};

/// Makes the new bank `to` from the live items of `bank` that the caller may see, all or none. They
/// keep their kinds, sessions, authors, lineage and fact history, and are copies: erasing an
/// original erases its copy. Grants and claims are not copied.
///
/// Needs the `read` role on `bank` and `write` on `to`. Writes to `to`, and takes a `key`.
/// Answers `conflict` if `to` exists, `not_found` if there is nothing to copy, and `too_large` past
/// `max_request_items` or `limits.request_bytes`.
struct fork_request {
  std::string bank{};
  std::string to{};
  /// Only this session's items.
  std::optional<std::string> session{};
  /// The bank as it stood at this sequence number.
  std::optional<std::uint64_t> at{};
  call_options call{};
};
struct fork_reply {
  /// The copies, and the original of each.
  std::vector<std::string> ids;
  std::vector<std::string> originals;
  write_receipt receipt;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_TEAMS_OPERATIONS(X) \
  X(transact) X(watch) X(claim) X(renew_claim) X(release_claim) X(tasks) X(fork)
// clang-format on
