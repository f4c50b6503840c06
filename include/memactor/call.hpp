#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace memactor {

/// What any request may carry.
struct call_options {
  /// Whose rights apply. Absent means the store's owner.
  std::optional<std::string> agent{};
  /// Logs the call in this audit trail.
  std::optional<std::string> cycle{};
  /// Makes a write safe to repeat. Reads ignore it.
  std::optional<std::string> key{};
  /// Absent: the `limits.timeout_ms` setting.
  std::optional<std::uint64_t> timeout_ms{};
  /// A W3C trace context, which the call's exported span continues.
  std::optional<std::string> traceparent{};
  /// Cancels the call: it answers `cancelled`, and a wait, a scan or the making of a prompt ends.
  std::stop_token stop{};
};

/// Large items can end a page early, so go on until the reply has no `cursor`.
struct page_options {
  /// From 1 to 1,000.
  std::uint64_t limit = 100;
  /// From the previous page's reply.
  std::optional<std::string> cursor{};
};

/// Proof of a durable write. `seq` and `hash` name the transaction's last record. A call that had
/// nothing to write has no `transaction`, and names the bank's head.
struct write_receipt {
  std::optional<std::string> transaction;
  std::uint64_t seq = 0;
  std::string hash;
};

struct receipt_reply {
  write_receipt receipt;
  /// Where the call may not have done what was meant.
  std::vector<std::string> warnings{};
};

struct ids_reply {
  std::vector<std::string> ids;
  write_receipt receipt;
  /// What was not stored, and why.
  std::vector<std::string> warnings{};
};

} // namespace memactor
