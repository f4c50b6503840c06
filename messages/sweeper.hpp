#pragma once

// The sweeper's protocol. It does what falls due with time: expiry, decay, leases, the purges that
// follow forgets, the read log and the session files.

#include "messages/common.hpp"
#include "persistence/log_store.hpp"

namespace memactor::detail {

/// From the sweeper to itself, twice a second: start whatever is due.
struct tick {};

/// A bank has a lease that runs out then, unless it is renewed or released.
struct lease_due {
  std::string bank;
  timestamp ends;
};

/// Marks a bank's expired and stale items, and may merge like notes. Fails as a write does.
struct sweep_bank_request {
  using reply = sweep_reply;

  caller from;
  std::string bank;
  bool consolidate = false;
};

/// Erases the copies of erased items, then has the store purge. It covers every forget that was
/// committed before it, and is answered with what is still left. The sweeper goes on trying that.
struct purge_request {
  using reply = purge_backlog;
};

/// Answered once the session files reflect every commit before it. It needs only their folder and
/// not the setting, so that a forget reaches them from any process.
struct session_files_request {
  using reply = nothing;
};

} // namespace memactor::detail
