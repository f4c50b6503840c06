#include "trace/events.hpp"

#include "core/ledger/ids.hpp"

namespace memactor::detail {
namespace {

/// A W3C trace context is `VERSION-TRACE-PARENT-FLAGS`. Empty if it is malformed.
std::string trace_id_in(const std::optional<std::string>& traceparent) {
  constexpr std::size_t context_size = 55;
  constexpr std::size_t start = 3;
  constexpr std::size_t digits = 32;
  if (!traceparent || traceparent->size() != context_size) {
    return "";
  }
  const auto bytes = from_hex(std::string_view(*traceparent).substr(start, digits)).value_or("");
  return is_blank_payload(bytes) ? "" : bytes;
}

void add_stamp(trace_event& event, const call_stamp& call) {
  if (!call.op.empty()) {
    event.op = call.op;
  }
  if (call.id != 0) {
    event.call_id = fmt::format("{:016x}", call.id);
    event.duration_ms = static_cast<double>(call.elapsed_micros) / 1000;
  }
  if (!call.trace_id.empty()) {
    event.trace_id = to_hex(call.trace_id);
  }
}

} // namespace

trace_event event_of_call(const caller& cause, trace_type type, timestamp now) {
  trace_event event{.type = type,
                    .time = now,
                    .agent = cause.options.agent,
                    .session = cause.session,
                    .cycle = cause.options.cycle};
  add_stamp(event, stamp_of(cause));
  return event;
}

call_stamp stamp_of(const caller& cause) {
  call_stamp stamp{cause.call_id, cause.op, trace_id_in(cause.options.traceparent)};
  if (cause.call_id != 0) {
    const auto elapsed = deadline::clock::now() - cause.began;
    stamp.elapsed_micros =
        static_cast<std::uint64_t>(std::chrono::ceil<std::chrono::microseconds>(elapsed).count());
  }
  return stamp;
}

void add_stored_call(trace_event& event, const payload& first) {
  add_stamp(event, first.call);
  if (!first.author.empty()) {
    event.agent = first.author;
  }
  if (!first.cycle.empty()) {
    event.cycle = first.cycle;
  }
}

bool starts_event(const header& previous, trace_type so_far, const header& next) {
  const bool is_next_write = next.step != previous.step || previous.type == record_type::lapse;
  return next.transaction != previous.transaction || (is_next_write && type_of(next) != so_far);
}

trace_type type_of(const header& first) {
  switch (first.type) {
  case record_type::rollback: return trace_type::rollback;
  case record_type::erase:
  case record_type::erase_bank: return trace_type::forget;
  case record_type::expire:
  case record_type::stale: return trace_type::sweep;
  case record_type::claim:
  case record_type::renew_claim:
  case record_type::release_claim:
  case record_type::finish_claim: return trace_type::claim;
  case record_type::lapse: return trace_type::lapse;
  default: return trace_type::write;
  }
}

void add_to_event(trace_event& event, bank_id bank, const header& head,
                  const std::function<bool(seq_t)>& may_name) {
  if (!event.transaction) {
    event.type = type_of(head);
    event.time = head.committed_at;
    event.transaction = transaction_id(bank, head.transaction);
  }
  event.seq = head.seq;
  auto& count = event.counts[std::string(to_string(head.type))];
  for (const auto seq : has_lineage(head.type) ? std::span(&head.seq, 1) : std::span(head.refs)) {
    if (may_name(seq)) {
      event.ids.push_back(item_id(bank, seq));
      ++count;
    }
  }
  count = std::max<std::uint64_t>(count, !has_lineage(head.type) && head.refs.empty() ? 1 : 0);
}

} // namespace memactor::detail
