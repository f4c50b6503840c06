#pragma once

#include "core/ledger/record.hpp"

#include <memactor/trace.hpp>

namespace memactor::detail {

/// The type of the event for a transaction that starts with this record.
trace_type type_of(const header& first);

/// Adds a committed record to its transaction's event. It needs the header alone, so it serves for
/// other processes' writes too. `may_name` says which seqs may appear as ids.
void add_to_event(trace_event& event, bank_id bank, const header& head,
                  const std::function<bool(seq_t)>& may_name);

} // namespace memactor::detail
