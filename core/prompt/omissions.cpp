#include "core/prompt/omissions.hpp"

#include "core/ledger/ids.hpp"
#include "core/prompt/turn_units.hpp"
#include "core/write/undo.hpp"

#include <unordered_set>

namespace memactor::detail {
namespace {

class omission_judge {
public:
  omission_judge(const bank_state& state, const prompt_record& prompt, seq_t through,
                 timestamp then)
      : state_(state), notes_(prompt.replay.value()), through_(through), then_(then),
        shown_(notes_.shown.begin(), notes_.shown.end()) {
    for (const auto& slot : prompt.slots) {
      shown_.insert(slot.turn);
      for (const auto source : slot.sources) {
        const auto beneath = originals_beneath(state, source);
        summarised_.insert(beneath.begin(), beneath.end());
      }
    }
    for (const auto& addition : prompt.additions) {
      for (const auto& item : addition.items) {
        if (item.address.bank == state.id) {
          shown_.insert(item.address.seq);
        }
      }
    }
  }

  bool shows(seq_t turn) const { return shown_.contains(turn); }

  omission_reason reason_for(seq_t seq) const {
    const auto& turn = state_.at(seq);
    const auto had_happened = [&](seq_t at) { return at != 0 && at <= through_; };
    const auto marks = marks_at(state_, seq, through_);
    if (had_happened(turn.erased_at())) {
      return omission_reason::erased;
    }
    if (had_happened(turn.retracted_at())) {
      return omission_reason::retracted;
    }
    if (marks.superseded) {
      return omission_reason::superseded;
    }
    if (marks.expired || turn.expires_at() <= then_) {
      return omission_reason::expired;
    }
    if (turn.sensitivity > notes_.ceiling) {
      return omission_reason::too_sensitive;
    }
    if (is_filtered(seq)) {
      return omission_reason::filtered;
    }
    return summarised_.contains(seq) ? omission_reason::summarised : omission_reason::over_budget;
  }

private:
  bool is_filtered(seq_t seq) const {
    const auto bound = std::ranges::lower_bound(notes_.filtered, seq);
    const bool is_end_of_run = (bound - notes_.filtered.begin()) % 2 == 1;
    return bound != notes_.filtered.end() && (*bound == seq || is_end_of_run);
  }

  const bank_state& state_;
  const replay_notes& notes_;
  seq_t through_;
  timestamp then_;
  std::unordered_set<seq_t> shown_;
  std::unordered_set<seq_t> summarised_;
};

bool may_name(const reader& bank, const record_address& item) {
  return item.bank == bank.state().id && item.seq <= bank.state().head() &&
         bank.rights().cleared_for(bank.state().at(item.seq));
}

} // namespace

std::vector<seq_t> filtered_turns(const reader& session) {
  auto conditions = session.filter();
  conditions.session.reset();
  std::vector<seq_t> runs;
  if (!has_condition(conditions)) {
    return runs;
  }
  bool is_in_run = false;
  for (const auto turn : session.view().histories[session.session()].turns) {
    const bool is_hidden = session.see(turn) == sight::hidden;
    if (is_hidden && is_in_run) {
      runs.back() = turn;
    } else if (is_hidden) {
      runs.insert(runs.end(), {turn, turn});
    }
    is_in_run = is_hidden;
  }
  return runs;
}

std::vector<omission> explain_omissions(const reader& bank, std::span<const reader> others,
                                        seq_t session, const prompt_record& prompt, seq_t through,
                                        timestamp then) {
  const auto& state = bank.state();
  const auto& turns = bank.view().histories[session].turns;
  const omission_judge judge(state, prompt, through, then);
  std::vector<omission> omissions;
  for (auto index = turns.size(); index-- > 0 && omissions.size() < max_omissions_listed;) {
    const auto seq = turns[index];
    if (seq <= through && !judge.shows(seq) && state.at(seq).follows_as != succession::gap &&
        may_name(bank, {state.id, seq})) {
      omissions.push_back({item_id(state.id, seq), judge.reason_for(seq)});
    }
  }
  std::ranges::reverse(omissions);
  for (const auto& item : prompt.replay.value().unfitted) {
    const auto names_it = [&](const reader& each) { return may_name(each, item); };
    const auto id = item_id(item.bank, item.seq);
    const bool is_settled = std::ranges::count(omissions, id, &omission::id) != 0 ||
                            (item.bank == state.id && judge.shows(item.seq));
    if (!is_settled && (names_it(bank) || std::ranges::any_of(others, names_it))) {
      omissions.push_back({id, omission_reason::over_budget});
    }
  }
  return omissions;
}

} // namespace memactor::detail
