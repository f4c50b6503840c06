#include "core/prompt/turn_units.hpp"

#include "core/ledger/lineage.hpp"
#include "core/read/census.hpp"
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

/// Counts the visible turns from `first` to before `end`, and adds the verified ones to `seqs`.
std::size_t survey_turns(const reader& session, seq_t first, seq_t end, std::vector<seq_t>& seqs) {
  const auto& turns = session.view().histories[session.session()].turns;
  std::size_t visible = 0;
  for (auto turn = std::lower_bound(turns.begin(), turns.end(), first);
       turn != turns.end() && *turn < end; ++turn) {
    if (session.see(*turn) != sight::hidden) {
      ++visible;
      if (session.state().at(*turn).trust == trust_level::verified) {
        add_with_its_unit(session, *turn, seqs);
      }
    }
  }
  return visible;
}

/// The same from the session's start, by the census where that can stand for a run.
std::size_t survey_turns_before(const reader& session, seq_t end, std::vector<seq_t>& seqs) {
  if (end == 0 || !session.is_unfiltered()) {
    return survey_turns(session, 1, end, seqs);
  }
  const auto& state = session.state();
  const auto is_own = [&](seq_t seq) { return state.at(seq).session == session.session(); };
  std::size_t visible = 0;
  for (const auto& run : session.view().counts->of(state)) {
    // A session's records start at its number.
    if (run->last < session.session() || run->first >= end) {
      continue;
    }
    if (run->last >= end || run->plain.extremes.most_trust == trust_level::verified) {
      visible += survey_turns(session, run->first, std::min(run->last + 1, end), seqs);
      continue;
    }
    if (const auto own = run->turns.find(session.session()); own != run->turns.end()) {
      visible += own->second.up_to(session.ceiling());
    }
    for (const auto seq : run->other_items) {
      visible += is_own(seq) ? survey_turns(session, seq, seq + 1, seqs) : 0;
    }
  }
  return visible;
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
  std::ranges::reverse(seqs);
  if (window.surveys_older) {
    listed.unlisted = seqs.size();
    listed.unlisted += survey_turns_before(session, listed.whole_from, seqs);
  }
  add_with_its_unit(session, anchor_of(session), seqs);
  add_with_its_unit(session, window.spared_turn, seqs);
  for (const auto seq : session.view().windows[session.session()].pinned) {
    if (session.see(seq) != sight::hidden) {
      add_with_its_unit(session, seq, seqs);
    }
  }
  sort_unique(seqs);

  listed.units.reserve(seqs.size());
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
