#pragma once

// Requests and replies for following, correcting, undoing and erasing what was written.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// Returns the ids of what an item derives from and of what derives from it, over all generations.
/// It also accepts an item that was rolled back, to show how far that had spread. Earlier versions
/// count as ancestors, and later ones as descendants.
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
  /// Set if ids were left out at `limits.reply_bytes`.
  std::optional<bool> truncated{};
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

/// Writes a new version of a note, fact or message. A field that is not given stays as it was. The
/// old version is superseded, and so is what was made from its text. A rollback restores them.
///
/// Needs the `write` role for the agent's own items, and `admin` for anyone else's. Writes, and
/// takes a `key`.
/// Answers `not_found` unless `id` is a live item that the caller may see, and `conflict` if it has
/// been revised already. Answers `denied` if the item is more trusted than the caller or the
/// change.
struct revise_request {
  std::string bank{};
  std::string id{};
  /// For a message, its text or its one tool result.
  std::optional<item_content> content{};
  /// For a fact.
  std::optional<boost::json::value> value{};
  std::optional<std::string> source{};
  std::optional<trust_level> trust{};
  std::optional<sensitivity_level> sensitivity{};
  std::optional<timestamp> time{};
  std::optional<timestamp> expires_at{};
  std::optional<double> confidence{};
  /// These join the sources that it has.
  std::vector<std::string> derived_from{};
  std::optional<std::string> session{};
  std::optional<std::vector<std::string>> tags{};
  /// It replaces the whole of the metadata.
  std::optional<boost::json::object> metadata{};
  std::optional<bool> pinned{};
  /// Without it, new content has no vector.
  std::optional<std::vector<float>> vector{};
  std::optional<std::string> external_id{};
  /// Lowers the caller's own `max_trust` for this call, as when it acts for a model.
  std::optional<trust_level> max_trust{};
  call_options call{};
};

struct revise_reply {
  /// The new version's id, or the old one's if nothing changed.
  std::string id;
  bool changed = true;
  /// The old version, and what was made from it.
  std::vector<std::string> superseded;
  write_receipt receipt;
};

/// Rolls back single items, with everything derived from them. The version before a revision or a
/// fact holds again. The bytes stay, as after `rollback`.
///
/// Needs the `write` role for the agent's own items, and `admin` for anyone else's. Writes, and
/// takes a `key`.
/// Answers `not_found` for an unknown id, and `denied` if an item is more trusted than the caller.
struct retract_request {
  std::string bank{};
  std::vector<std::string> ids{};
  /// Lists what would be retracted, and writes nothing.
  bool dry_run = false;
  /// Lowers the caller's own `max_trust` for this call, as when it acts for a model.
  std::optional<trust_level> max_trust{};
  call_options call{};
};

struct retract_reply {
  /// Both lists leave out the ids that are above the caller's clearance.
  std::vector<std::string> retracted;
  /// The earlier versions of revised items, which stand again.
  std::vector<std::string> restored;
  write_receipt receipt;
  /// Set if ids were left out at `limits.reply_bytes`.
  std::optional<bool> truncated{};
};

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
  /// Set if ids were left out at `limits.reply_bytes`.
  std::optional<bool> truncated{};
};

/// `hidden`: no read of the bank returns the items, but their bytes may remain. `purged`: the
/// copies are erased too, and the store's files no longer hold the bytes. On PostgreSQL a forget
/// ends at `hidden`.
enum class erasure_state : std::uint8_t { hidden, purged };

/// Erases the selected items, their earlier versions, everything derived from them, and their
/// copies in any bank. This cannot be undone. Name the banks with exactly one of `bank`, `banks`
/// and `bank_prefix`. Select with exactly one of `ids`, `session`, `source`, `subject`, `matching`,
/// `call.cycle` and `all`. Since `call.cycle` selects, a forget cannot be logged in a cycle. An
/// agent selects only what it is cleared for, but derived items go whatever their sensitivity.
///
/// Needs the `admin` role on each bank. Writes one transaction to each, and takes a `key`.
/// Answers `not_found` for an unknown `bank` or id, `invalid_argument` unless there is exactly one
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
  /// Selects among all items, hidden ones too. It must hold at least one condition.
  std::optional<item_selection> matching{};
  std::vector<std::string> banks{};
  std::optional<std::string> bank_prefix{};
  /// With `all`: leaves what was copied out of the bank, as when a scratch bank is dropped.
  bool keep_copies = false;
};

/// What a forget erases in one bank.
struct bank_erasure {
  std::string bank;
  std::vector<std::string> erased;
  /// For `forget_status`. Absent in a dry run, and where only copies go.
  std::optional<std::string> transaction{};
};

struct forget_reply {
  /// Leaves out the ids that are above the caller's clearance.
  std::vector<std::string> erased;
  /// Absent for a dry run.
  std::optional<erasure_state> state;
  /// What keeps the state from being `purged`, in words.
  std::vector<std::string> waiting_for;
  /// With `banks` or `bank_prefix`, that of the last bank in `by_bank`.
  write_receipt receipt;
  /// The copies that go too, and what was derived from them, in the banks that the caller may read.
  std::vector<bank_erasure> other_banks{};
  /// With `banks` or `bank_prefix`: each of them in which something matched.
  std::vector<bank_erasure> by_bank{};
  /// It says so here if nothing matched.
  std::vector<std::string> warnings{};
  /// Set if ids were left out at `limits.reply_bytes`.
  std::optional<bool> truncated{};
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

/// Returns a page of the credentials that a bank's items and events hold, hidden items included. It
/// never returns their values. Give the ids to `forget` to erase them with all that came of them.
///
/// Needs the `admin` role. Only reads.
struct secrets_request {
  std::string bank{};
  page_options page{};
  call_options call{};
};

struct secret_finding {
  std::string id;
  /// Such as `github_token` or `password`.
  std::string type;
};

struct secrets_reply {
  std::vector<secret_finding> findings;
  std::optional<std::string> cursor;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_UNDO_OPERATIONS(X) \
  X(lineage) X(copy) X(rollback) X(forget) X(forget_status) X(revise) X(retract) X(secrets)
// clang-format on
