#pragma once

// Requests and replies for following, undoing and erasing what was written.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// Returns the ids of what an item derives from and of what derives from it, over all generations.
/// It also accepts an item that was rolled back, to show how far that had spread.
///
/// Needs the `read` role. Only reads.
/// Answers `not_found` if the item is unknown, expired, erased or above the caller's clearance.
struct lineage_request {
  std::string bank{};
  std::string id{};
  call_options call{};
};
struct lineage_reply {
  std::vector<std::string> ancestors;
  std::vector<std::string> descendants;
};

/// Copies items from `bank` to the bank `to`, all or none. The reply has the ids of the copies. A
/// message or a summary arrives as a note, and trust is capped at the agent's `max_trust` in `to`.
/// Erasing an original erases its copy; rolling it back does not.
///
/// Needs the `read` role on `bank` and `write` on `to`. Writes to `to`, and takes a `key`.
/// Answers `not_found` if an id is not a live item that the caller may see, `invalid_argument` if
/// `to` is `bank`, and `too_large` if the items exceed `limits.request_bytes`.
struct copy_request {
  std::string bank{};
  std::vector<std::string> ids{};
  std::string to{};
  call_options call{};
};
using copy_reply = ids_reply;

/// Retracts a transaction and everything derived from it. The bytes stay, and a read with an
/// earlier `filter.at` still returns them. To erase them, use `forget`.
///
/// Needs the `write` role for the agent's own transactions, and `admin` for anyone else's. Writes,
/// and takes a `key`.
/// Answers `not_found` if the bank or the transaction does not exist, and `invalid_argument` for a
/// rollback, forget, grant or revoke, which cannot be rolled back.
struct rollback_request {
  std::string bank{};
  /// From the receipt of the write to undo.
  std::string transaction{};
  /// Lists what would be retracted, and writes nothing.
  bool dry_run = false;
  call_options call{};
};
struct rollback_reply {
  /// Leaves out the ids that are above the caller's clearance.
  std::vector<std::string> retracted;
  write_receipt receipt;
};

/// `hidden`: no read of the bank returns the items, but their bytes may remain. `purged`: the
/// copies are erased too, and the store's files no longer hold the bytes. On PostgreSQL a forget
/// ends at `hidden`.
enum class erasure_state : std::uint8_t { hidden, purged };

/// Erases the selected items, everything derived from them, and their copies in other banks. This
/// cannot be undone. Select with exactly one of `ids`, `session`, `source`, `subject`, `call.cycle`
/// and `all`. Since `call.cycle` selects, a forget cannot be logged in a cycle. An agent selects
/// only what it is cleared for, but derived items go whatever their sensitivity.
///
/// Needs the `admin` role. Writes, and takes a `key`.
/// Answers `not_found` for an unknown bank or id, `invalid_argument` unless there is exactly one
/// selector, and `denied` for `all` if anything in the bank is above the agent's clearance.
struct forget_request {
  std::string bank{};
  std::optional<std::vector<std::string>> ids{};
  std::optional<std::string> session{};
  std::optional<std::string> source{};
  /// Selects every version of this subject's facts. Notes that mention it stay.
  std::optional<std::string> subject{};
  /// Selects the whole bank, with its grants and its name.
  bool all = false;
  /// Stays on record with the forget.
  std::optional<std::string> reason{};
  /// Lists what would be erased, and writes nothing.
  bool dry_run = false;
  call_options call{};
};
struct forget_reply {
  /// Leaves out the ids that are above the caller's clearance.
  std::vector<std::string> erased;
  /// Absent for a dry run.
  std::optional<erasure_state> state;
  /// What keeps the state from being `purged`, in words.
  std::vector<std::string> waiting_for;
  write_receipt receipt;
};

/// Reports how far a forget has got, and who asked for it, when and why.
///
/// Needs the `read` role. It first retries the store's unfinished purges, which can erase copies in
/// other banks. It ignores `key`.
/// Answers `not_found` if `transaction` is not a forget in this bank.
struct forget_status_request {
  std::string bank{};
  /// From the forget's receipt.
  std::string transaction{};
  call_options call{};
};
struct forget_status_reply {
  erasure_state state = erasure_state::hidden;
  /// What keeps the state from being `purged`, in words.
  std::vector<std::string> waiting_for;
  std::optional<std::string> author;
  timestamp time;
  /// How many records it erased. Only for readers cleared for everything.
  std::optional<std::uint64_t> count;
  std::optional<std::string> reason;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_UNDO_OPERATIONS(X) \
  X(lineage) X(copy) X(rollback) X(forget) X(forget_status)
// clang-format on
