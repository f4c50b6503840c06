#pragma once

// The log reader's protocol. It reads the store for the ledgers, which must never wait for it
// themselves. Each request fails with the store's own error.

#include "messages/common.hpp"
#include "persistence/glance.hpp"
#include "persistence/replay.hpp"

namespace memactor::detail {

struct head_report {
  bank_head head;
  grant_table wildcard;
};

/// Answered with the bank's stored head.
struct head_request {
  using reply = head_report;

  std::string bank;
  /// Whether to read the grants on `*` too.
  bool wants_wildcard = false;
};

/// Answered with the records that follow `state`, up to `last` or a few MiB, and the state after
/// them. Fails with `corrupt` if they do not continue its chain.
struct replay_request {
  using reply = publication;

  state_ptr state;
  seq_t last = 0;
};

/// Answered with the whole bank, rebuilt from its checkpoints and its log.
struct wake_request {
  using reply = std::shared_ptr<woken_bank>;

  bank_head head;
};

/// Answered with enough of a state to decide some appends, or null if the bank must be woken.
struct glance_request {
  using reply = state_ptr;

  bank_head head;
  past_needs needs;
};

} // namespace memactor::detail
