#include "core/recall/dialogue.hpp"

#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

bool other_speaker(const entry& a, const entry& b) {
  return a.source() != b.source() || message_traits::of(a).role != message_traits::of(b).role;
}

/// Counts the turns that the reader is not cleared for too.
seq_t any_turn_at(const reader& bank, seq_t seq, int offset) {
  const auto& state = bank.state();
  const auto& own = state.at(seq);
  const auto is_spoken = [](const entry& each) {
    return is_turn(each.type) && !message_traits::of(each).preamble;
  };
  if (own.session == 0 || !is_spoken(own)) {
    return 0;
  }
  // A session's turns mostly stand side by side in the log, which saves looking its history up.
  for (auto near = seq; offset != 0; seq = near) {
    near = offset > 0 ? near + 1 : state.at(near).previous;
    if (near == 0) {
      return 0;
    }
    if (near > state.head() || state.at(near).session != own.session ||
        !is_spoken(state.at(near))) {
      break;
    }
    offset -= offset > 0 ? 1 : -1;
  }
  if (offset == 0) {
    return seq;
  }
  const auto& turns = bank.view().histories[bank.state().at(seq).session].turns;
  const auto place = std::lower_bound(turns.begin(), turns.end(), seq);
  const auto index = place - turns.begin() + offset;
  return place != turns.end() && *place == seq && index >= 0 && index < turns.end() - turns.begin()
             ? *(place + offset)
             : 0;
}

} // namespace

bool leaves_no_gap(const reader& bank, seq_t seq) {
  return bank.state().at(seq).sensitivity > bank.ceiling() && bank.see(seq) == sight::hidden;
}

seq_t turn_at(const reader& bank, seq_t seq, int offset) {
  if (bank.ceiling() == sensitivity_level::restricted || offset == 0) {
    return any_turn_at(bank, seq, offset);
  }
  const int step = offset > 0 ? 1 : -1;
  while (offset != 0 && seq != 0) {
    seq = any_turn_at(bank, seq, step);
    offset -= seq != 0 && leaves_no_gap(bank, seq) ? 0 : step;
  }
  return seq;
}

bool in_dialogue(const reader& bank, seq_t seq) {
  return std::ranges::any_of(std::array{-1, 1, -2, 2}, [&](int offset) {
    const auto other = turn_at(bank, seq, offset);
    return bank.shows(other) && other_speaker(bank.state().at(seq), bank.state().at(other));
  });
}

} // namespace memactor::detail
