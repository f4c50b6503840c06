#include "core/write/kept_events.hpp"

#include "core/codec/shape.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {
namespace {

bool has_erasure_after(const bank_state& state, std::uint64_t seq) {
  for (auto later = state.head(); later > seq; --later) {
    if (is_erasure(state.at(later).type)) {
      return true;
    }
  }
  return false;
}

} // namespace

void add_kept_event(transaction& writing, trace_event event) {
  const auto& state = writing.state();
  if (state.head() == 0) {
    // An event must not bring a bank into being, or back.
    return;
  }
  header head{.type = record_type::trace,
              .session = state.session_number(event.session.value_or(""))};
  payload body{.author = event.agent.value_or("")};
  // The cycle may be what a forget has erased meanwhile.
  if (event.cycle && !has_erasure_after(state, event.seq.value_or(0))) {
    body.cycle = *event.cycle;
  }
  for (const auto& id : event.ids) {
    if (const auto seq = find_record(state, {}, id)) {
      body.links.push_back(seq);
      head.sensitivity = std::max(head.sensitivity, state.at(seq).sensitivity);
    }
  }
  if (body.links.size() != event.scores.size()) {
    event.scores.clear();
  }
  event.ids.clear();
  event.bank = event.agent = event.session = event.cycle = std::nullopt;
  body.detail = write_json(to_json(event));
  writing.add(std::move(head), std::move(body));
}

trace_event read_kept_event(bank_id bank, const payload& body) {
  trace_event event;
  decode_reply(shape_of<trace_event>(), stored_json(body.detail), &event);
  event.ids = item_ids(bank, body.links);
  return event;
}

} // namespace memactor::detail
