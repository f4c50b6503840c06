#pragma once

// Decisions that add no item: marks, session bounds, events and grants.

#include "core/ledger/transaction.hpp"

#include <memactor/audit.hpp>

namespace memactor::detail {

/// Pins, unpins or promotes.
void mark_items(transaction& writing, record_type mark, const std::vector<std::string>& ids);

/// Closes a session or clears its working window.
void bound_session(transaction& writing, record_type bound, const std::string& session);

void add_event(transaction& writing, const log_event_request& request);

/// Records that a read returned these ids.
void add_read_event(transaction& writing, std::string_view op,
                    const std::optional<std::string>& agent, const std::vector<std::string>& ids);

void add_grant(transaction& writing, const grant_request& request);
void add_revocation(transaction& writing, const revoke_request& request);

} // namespace memactor::detail
