#pragma once

// The directory's protocol. It supervises the ledgers, and retires those that are idle.

#include "messages/common.hpp"

namespace memactor::detail {

/// A ledger has been started, and is to be watched.
struct ledger_started {};

/// Retires the banks that have been idle for too long. Answered with the names of the others.
struct live_banks_request {
  using reply = std::vector<std::string>;
};

} // namespace memactor::detail
