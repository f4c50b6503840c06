#pragma once

// Trace events as records, for `audit.keep_events`.

#include "core/ledger/transaction.hpp"

#include <memactor/trace.hpp>

namespace memactor::detail {

/// A forget of the event's session or cycle erases the record. Only those who are cleared for all
/// of its items see it.
void add_kept_event(transaction& writing, trace_event event);

/// The event, without the names of its bank and session.
trace_event read_kept_event(bank_id bank, const payload& body);

} // namespace memactor::detail
