#include "trace/events.hpp"

#include "core/ledger/ids.hpp"

namespace memactor::detail {

trace_type type_of(const header& first) {
  switch (first.type) {
  case record_type::rollback: return trace_type::rollback;
  case record_type::erase:
  case record_type::erase_bank: return trace_type::forget;
  case record_type::expire:
  case record_type::stale: return trace_type::sweep;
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
