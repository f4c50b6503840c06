#include "core/prompt/turn_units.hpp"

#include "core/ledger/lineage.hpp"
#include "core/summary/plan.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// Adds a turn with the call or the results that belong to it.
void add_with_its_unit(const reader& session, seq_t seq, std::vector<seq_t>& seqs) {
  const auto& state = session.state();
  const auto& turns = session.view().histories[session.session()].turns;
  auto first =
      static_cast<std::size_t>(std::lower_bound(turns.begin(), turns.end(), seq) - turns.begin());
  if (first == turns.size() || turns[first] != seq) {
    return;
  }
  const auto continues = [&](std::size_t index) {
    return index > 0 && index < turns.size() &&
           continues_unit(state.at(turns[index - 1]), state.at(turns[index]));
  };
  while (continues(first)) {
    --first;
  }
  do {
    seqs.push_back(turns[first]);
  } while (continues(++first));
}

} // namespace

seq_t anchor_of(const reader& session) {
  const auto& turns = session.view().histories[session.session()].turns;
  seq_t newest_note = 0;
  for (auto index = turns.size(); index-- > 0;) {
    const auto seq = turns[index];
    const auto& turn = session.state().at(seq);
    if (turn.type == record_type::message) {
      const auto traits = message_traits::of(turn);
      if (traits.role == message_role::user && session.shows(seq)) {
        return seq;
      }
    } else if (newest_note == 0 && session.shows(seq)) {
      newest_note = seq;
    }
  }
  return newest_note;
}

unit_list list_units(const reader& session, const unit_window& window) {
  const auto& state = session.state();
  const auto& turns = session.view().histories[session.session()].turns;
  unit_list listed{{}, window.first_turn};

  std::vector<seq_t> seqs;
  for (auto index = turns.size(); index-- > 0 && turns[index] >= window.first_turn;) {
    if (session.see(turns[index]) == sight::hidden) {
      continue;
    }
    if (!seqs.empty() && seqs.size() >= window.max_turns &&
        !continues_unit(state.at(turns[index]), state.at(seqs.back()))) {
      listed.whole_from = seqs.back();
      break;
    }
    seqs.push_back(turns[index]);
  }
  auto visible = seqs.size();
  for (std::size_t index = 0;
       window.surveys_older && index < turns.size() && turns[index] < listed.whole_from; ++index) {
    if (const auto seq = turns[index]; session.see(seq) != sight::hidden) {
      ++visible;
      if (state.at(seq).trust == trust_level::verified) {
        add_with_its_unit(session, seq, seqs);
      }
    }
  }
  listed.unlisted = window.surveys_older ? visible : 0;
  add_with_its_unit(session, anchor_of(session), seqs);
  add_with_its_unit(session, window.spared_turn, seqs);
  for (const auto seq : session.view().windows[session.session()].pinned) {
    if (session.see(seq) != sight::hidden) {
      add_with_its_unit(session, seq, seqs);
    }
  }
  sort_unique(seqs);

  for (const auto seq : seqs) {
    const auto seen = session.see(seq);
    if (seen == sight::hidden) {
      continue;
    }
    const auto& turn = state.at(seq);
    if (listed.units.empty() || !continues_unit(state.at(listed.units.back().turns.back()), turn)) {
      listed.units.emplace_back();
    }
    auto& unit = listed.units.back();
    unit.turns.push_back(seq);
    listed.unlisted -= listed.unlisted > 0 ? 1 : 0;
    if (seen == sight::shown) {
      unit.pinned = unit.pinned || turn.marks.pinned;
      unit.verified = unit.verified || turn.trust == trust_level::verified;
    }
  }
  return listed;
}

std::vector<seq_t> originals_beneath(const bank_state& state, seq_t seq) {
  // The graph can be as deep as the session is long, so this does not recurse.
  std::vector<seq_t> originals;
  for (std::vector<seq_t> open{seq}; !open.empty();) {
    const auto next = open.back();
    open.pop_back();
    if (const auto& node = state.at(next); node.type == record_type::summary) {
      open.insert(open.end(), node.extra().refs.begin(), node.extra().refs.end());
    } else {
      originals.push_back(next);
    }
  }
  std::ranges::sort(originals);
  return originals;
}

} // namespace memactor::detail
