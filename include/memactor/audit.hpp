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

struct checkpoint_request {
  std::string bank{};
  call_options call{};
};
struct checkpoint_reply {
  signed_checkpoint checkpoint;
  std::string public_key;
};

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

/// The cycle is `call.cycle`, which is required.
struct log_event_request {
  std::string bank{};
  std::string type{};
  std::optional<std::string> parent{};
  std::optional<std::string> model{};
  std::uint64_t tokens_in = 0;
  std::uint64_t tokens_out = 0;
  double elapsed_ms = 0;
  std::optional<boost::json::value> output{};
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
};
struct audit_totals {
  std::uint64_t events = 0;
  std::uint64_t tokens_in = 0;
  std::uint64_t tokens_out = 0;
  double elapsed_ms = 0;
};

/// Replays the cycle in `call.cycle`, or without one the bank's whole history.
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
