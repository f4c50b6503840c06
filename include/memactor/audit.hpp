#pragma once

// Requests and replies for checking the chain and for audit trails.

#include <memactor/call.hpp>
#include <memactor/item.hpp>

namespace memactor {

/// A bank's head, signed with Ed25519. Keep it away from the store.
struct signed_checkpoint {
  std::string bank_id{};
  std::uint64_t seq = 0;
  std::string hash{};
  timestamp time{};
  /// Says which key signed. `verify` never trusts it.
  std::string public_key{};
  std::string signature{};
};

/// Signs the bank's head, so that `verify` can later detect a chain that was shortened or rebuilt.
///
/// Needs the `read` role. Writes nothing to the store, but creates the signing key's file
/// (`audit.signing_key`) on first use.
/// Answers `not_found` if the bank does not exist.
struct checkpoint_request {
  std::string bank{};
  call_options call{};
};
struct checkpoint_reply {
  signed_checkpoint checkpoint;
  std::string public_key;
};

/// Recomputes a bank's hash chain, and checks it against `checkpoint` if one is given. It also
/// compares the bank's index checkpoints with the log. A broken
/// chain is not an error: the reply has `valid` false, and says where and why.
///
/// Needs the `read` role. Without `bank` it is owner only. Only reads.
/// Answers `not_found` if the bank does not exist. Answers `invalid_argument` for a `public_key`
/// without a `checkpoint`, and for a `checkpoint` without a `bank` or a key to check it with.
struct verify_request {
  /// Absent: every chain in the store, those of erased banks too.
  std::optional<std::string> bank{};
  std::optional<signed_checkpoint> checkpoint{};
  /// 64 hex digits. Defaults to the configured signing key's.
  std::optional<std::string> public_key{};
  call_options call{};
};
struct verify_reply {
  bool valid = true;
  std::uint64_t records = 0;
  std::optional<std::uint64_t> first_bad_seq;
  std::optional<std::string> reason;
};

/// Adds a step of your own, such as a model call, to an audit trail. The trail is `call.cycle`,
/// which is required.
///
/// Needs the `write` role. Writes, and takes a `key`.
/// Answers `not_found` if `parent` or `derived_from` names nothing that the caller may see, and
/// `too_large` for an `output` over `limits.item_bytes`.
struct log_event_request {
  std::string bank{};
  /// Your own name for the kind of step.
  std::string type{};
  /// The id of the event that this step follows from.
  std::optional<std::string> parent{};
  std::optional<std::string> model{};
  std::uint64_t tokens_in = 0;
  std::uint64_t tokens_out = 0;
  double elapsed_ms = 0;
  std::optional<boost::json::value> output{};
  /// Absent: `internal`.
  std::optional<sensitivity_level> sensitivity{};
  std::vector<std::string> derived_from{};
  call_options call{};
};
struct log_event_reply {
  std::string id;
  write_receipt receipt;
};

struct audit_event {
  std::string id;
  std::string type;
  std::optional<std::string> cycle;
  std::optional<std::string> parent;
  std::optional<std::string> author;
  timestamp time;
  std::string transaction;
  /// For a logged read: which operation it was.
  std::optional<std::string> op;
  /// What a read returned, or what a write made or changed.
  std::vector<std::string> ids;
  std::uint64_t count = 0;
  std::optional<std::string> model;
  std::uint64_t tokens_in = 0;
  std::uint64_t tokens_out = 0;
  double elapsed_ms = 0;
  std::optional<boost::json::value> output;
  std::optional<std::string> reason;
  std::vector<std::string> derived_from;
  bool retracted = false;
  /// Set if ids were left out at `limits.reply_bytes`.
  std::optional<bool> truncated{};
};
struct audit_totals {
  std::uint64_t events = 0;
  std::uint64_t tokens_in = 0;
  std::uint64_t tokens_out = 0;
  double elapsed_ms = 0;
};

/// Returns a page of the events in the trail `call.cycle`, oldest first. Without a cycle, it covers
/// the bank's whole history.
///
/// Needs the `read` role, or `admin` to see the records of grants too. Only reads.
struct audit_request {
  std::string bank{};
  page_options page{.limit = 1000};
  call_options call{};
};
struct audit_reply {
  std::vector<audit_event> events;
  /// Over all pages.
  audit_totals totals;
  std::optional<std::string> cursor;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_AUDIT_OPERATIONS(X) \
  X(verify) X(checkpoint) X(log_event) X(audit)
// clang-format on
