#pragma once

#include "core/ledger/record.hpp"
#include "messages/common.hpp"

#include <memactor/trace.hpp>

namespace memactor::detail {

/// An event with all that it says of the call that caused it.
trace_event event_of_call(const caller& cause, trace_type type, timestamp now);

/// What a transaction keeps of its call.
call_stamp stamp_of(const caller& cause);
/// Gives an event what its transaction's first record says of the call.
void add_stored_call(trace_event& event, const payload& first);

/// The type of the event that starts with this record.
trace_type type_of(const header& first);

/// Whether a record belongs to another event than the record before it, whose event has this type.
/// A transaction is one event, unless it has a lapse, or writes of different types.
bool starts_event(const header& previous, trace_type so_far, const header& next);

/// Adds a committed record to its event. It needs the header alone, so it serves for other
/// processes' writes too. `may_name` says which seqs may appear as ids.
void add_to_event(trace_event& event, bank_id bank, const header& head,
                  const std::function<bool(seq_t)>& may_name);

} // namespace memactor::detail
