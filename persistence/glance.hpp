// Learning what an append needs to know of a bank, without waking it.
#pragma once

#include "persistence/log_store.hpp"
#include <memactor/config.hpp>
#include <set>

namespace memactor::detail {

/// What a batch of appends asks of its bank's past.
struct past_needs {
  bool grants = false;
  std::set<name_hash> sessions{};
  std::set<request_key> keys{};
};

/// A `state_without_past` that has those grants and sessions. Nothing if the bank must be woken:
/// one of the keys has been used, or the checkpoints do not cover nearly all of the log.
std::optional<bank_state> glance_at_bank(log_store& store, const bank_head& head,
                                         const config& settings, const past_needs& needs);

} // namespace memactor::detail
