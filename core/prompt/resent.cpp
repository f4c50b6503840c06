#include "core/prompt/resent.hpp"

#include "core/ledger/lineage.hpp"

#include <map>
#include <unordered_map>

namespace memactor::detail {
namespace {

/// A message this long is not said twice by chance.
constexpr std::uint32_t min_telling_tokens = 16;
/// Nor do so many of them stand the same distance apart by chance.
constexpr std::size_t min_agreeing = 2;
/// Bounds the work for a history that says one thing over and over.
constexpr std::size_t max_places_tried = 8;

/// A turn and every earlier record of it, through revisions and through being sent again. A client
/// may hold the words of any of them.
std::vector<seq_t> records_of_turn(const bank_state& state, seq_t turn) {
  std::vector<seq_t> records{turn};
  while (is_new_version(state.at(turn).follows_as) ||
         state.at(turn).follows_as == succession::resent) {
    turn = state.at(turn).predecessor();
    records.push_back(turn);
  }
  return records;
}

// A `place` counts stored turns, and an `index` the list's messages. Suppose that the turns are
// A, B, ?, D, of which ? is erased, and that the list is A, X, Y, C, D. Then D at place 3 matches
// index 4, so the erased turn at place 2 is index 3, and only X and Y are new. A message is taken
// by the first rule that claims it.
class resent_finder {
public:
  resent_finder(const reader& session, std::span<const new_turn> list, std::uint64_t before)
      : session_(session), state_(session.state()),
        turns_(session.view().histories[session.session()].turns), list_(list), before_(before),
        repeats_(list.size()) {}

  /// Matches the list to the branch in order. Between two matches, an erased turn takes the message
  /// that stands in its place.
  void follow_branch(std::span<const seq_t> branch) {
    std::unordered_map<std::uint64_t, std::vector<std::size_t>> places;
    for (std::size_t place = 0; place < branch.size(); ++place) {
      for (const auto version : records_of_turn(state_, branch[place])) {
        places[fingerprint_at(version)].push_back(place);
      }
    }
    std::size_t next_place = 0;
    std::size_t next_index = 0;
    for (std::size_t index = 0; index < list_.size(); ++index) {
      const auto& known = places[list_[index].fingerprint];
      const auto place = std::ranges::lower_bound(known, next_place);
      if (place == known.end() ||
          !is_anchor(branch, *place, index, *place - next_place, index - next_index)) {
        continue;
      }
      repeats_[index] = branch[*place];
      fill_erased(branch.subspan(next_place, *place - next_place), next_index, index);
      next_place = *place + 1;
      next_index = index + 1;
    }
    fill_erased(branch.subspan(next_place), next_index, list_.size());
  }

  /// A list that was taken for new may still repeat the end of the history, with too many edits to
  /// be read as a window. Its long messages then show where the erased turns lie.
  void find_in_place() {
    std::vector<seq_t> live;
    for (auto place = turns_.size(); place-- > 0 && live.size() < 2 * list_.size();) {
      const auto& turn = state_.at(turns_[place]);
      if (turn.type == record_type::message && !turn.marks.superseded) {
        live.push_back(turns_[place]);
      }
    }
    std::ranges::reverse(live);
    std::unordered_multimap<std::uint64_t, std::size_t> places;
    for (std::size_t place = 0; place < live.size(); ++place) {
      if (is_telling(live[place])) {
        places.emplace(fingerprint_at(live[place]), place);
      }
    }
    // How many messages agree with the history, for each place at which the list may start.
    std::map<std::ptrdiff_t, std::size_t> votes;
    for (std::size_t index = 0; index < list_.size(); ++index) {
      auto [each, last] = places.equal_range(list_[index].fingerprint);
      for (std::size_t tried = 0; each != last && tried < max_places_tried; ++each, ++tried) {
        ++votes[static_cast<std::ptrdiff_t>(each->second) - static_cast<std::ptrdiff_t>(index)];
      }
    }
    const auto best =
        std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    if (best == votes.end() || best->second < min_agreeing) {
      return;
    }
    for (std::size_t index = 0; index < list_.size(); ++index) {
      const auto place = static_cast<std::size_t>(best->first + static_cast<std::ptrdiff_t>(index));
      if (place < live.size() && (has_erased_text(state_, live[place]) ||
                                  fingerprint_at(live[place]) == list_[index].fingerprint)) {
        take(live[place], index);
      }
    }
  }

  /// A client may also go back to a branch that it left before.
  void find_on_old_branches() {
    std::unordered_map<std::uint64_t, seq_t> abandoned;
    for (const auto seq : turns_) {
      if (state_.at(seq).marks.superseded && is_telling(seq)) {
        abandoned[fingerprint_at(seq)] = seq;
      }
    }
    for (std::size_t index = 0; index < list_.size(); ++index) {
      if (const auto twin = abandoned.find(list_[index].fingerprint);
          repeats_[index] == 0 && twin != abandoned.end()) {
        repeats_[index] = twin->second;
      }
    }
  }

  /// Finds each run of erased turns, on whatever branch, by the turn after it.
  void find_erased_runs() {
    std::unordered_multimap<std::uint64_t, std::size_t> indexes;
    for (std::size_t index = 1; index < list_.size(); ++index) {
      indexes.emplace(list_[index].fingerprint, index);
    }
    for (std::size_t place = 1; place < turns_.size(); ++place) {
      if (is_erased(turns_[place - 1]) && !is_erased(turns_[place])) {
        const auto [first, last] = indexes.equal_range(fingerprint_at(turns_[place]));
        std::for_each(first, last,
                      [&](const auto& match) { take_run_before(place, match.second); });
      }
    }
  }

  /// Erased turns that end a history have no turn after them. So a list that opens with their
  /// roles, and then goes on with the conversation, is taken to open with them.
  void find_erased_end() {
    std::size_t run = 0;
    while (run + 1 < turns_.size() && run + 1 < list_.size() && is_erased(from_end(run + 1)) &&
           !state_.at(from_end(run + 1)).marks.superseded) {
      ++run;
    }
    for (; run > 0 && before_ == 0; --run) {
      const auto next_role = list_[run].role;
      bool fits = next_role != list_[run - 1].role && (run == 1 || next_role != message_role::tool);
      for (std::size_t index = 0; index < run; ++index) {
        fits =
            fits && message_traits::of(state_.at(from_end(run - index))).role == list_[index].role;
      }
      if (fits) {
        for (std::size_t index = 0; index < run; ++index) {
          take(from_end(run - index), index);
        }
        return;
      }
    }
  }

  std::vector<seq_t> result() && { return std::move(repeats_); }

private:
  /// 0 for a turn that is erased, or that the caller may not see.
  std::uint64_t fingerprint_at(seq_t seq) const {
    const auto& turn = state_.at(seq);
    return turn.type == record_type::message && session_.rights().cleared_for(turn)
               ? turn.extra().identity
               : 0;
  }

  /// 1 gives the last turn.
  seq_t from_end(std::size_t count) const { return turns_[turns_.size() - count]; }

  bool is_erased(seq_t seq) const {
    return state_.at(seq).type == record_type::message && state_.at(seq).blank;
  }
  bool is_telling(seq_t seq) const { return state_.at(seq).tokens >= min_telling_tokens; }

  /// An "ok" far ahead in the branch must not draw the match past all that lies between.
  bool is_anchor(std::span<const seq_t> branch, std::size_t place, std::size_t index,
                 std::size_t turns_passed, std::size_t messages_passed) const {
    const bool next_agrees =
        place + 1 < branch.size() && index + 1 < list_.size() &&
        (is_erased(branch[place + 1]) ||
         is_version_of(state_, branch[place + 1], list_[index + 1].fingerprint));
    const bool follows_erased = place > 0 && messages_passed > 0 && is_erased(branch[place - 1]);
    return turns_passed <= messages_passed || next_agrees || follows_erased ||
           is_telling(branch[place]);
  }

  bool take(seq_t turn, std::size_t index) {
    if (repeats_[index] != 0 || message_traits::of(state_.at(turn)).role != list_[index].role) {
      return false;
    }
    repeats_[index] = turn;
    return true;
  }

  /// Neither these turns nor the messages from `first` to `end` have a match. A place is counted
  /// back from the match after them, where there is one, and else on from the match before.
  void fill_erased(std::span<const seq_t> turns, std::size_t first, std::size_t end) {
    for (std::size_t place = 0; place < turns.size(); ++place) {
      if (!has_erased_text(state_, turns[place])) {
        continue;
      }
      const auto after = turns.size() - place;
      const bool is_taken =
          end < list_.size() && after <= end - first && take(turns[place], end - after);
      if (!is_taken && first + place < end) {
        take(turns[place], first + place);
      }
    }
  }

  /// The turn at `place` is the list's message `index`, and erased turns come before it.
  void take_run_before(std::size_t place, std::size_t index) {
    std::size_t run = 0;
    while (run < place && run < index && is_erased(turns_[place - run - 1])) {
      ++run;
    }
    const auto first = index - run;
    const auto sent_before = first > 0 ? list_[first - 1].fingerprint : before_;
    const bool follows_neighbour =
        sent_before != 0 && run < place && sent_before == fingerprint_at(turns_[place - run - 1]);
    if (!follows_neighbour && (sent_before != 0 || !is_telling(turns_[place]))) {
      return;
    }
    for (std::size_t back = 1; back <= run; ++back) {
      take(turns_[place - back], index - back);
    }
  }

  const reader& session_;
  const bank_state& state_;
  const shared_vector<seq_t>& turns_;
  std::span<const new_turn> list_;
  std::uint64_t before_;
  std::vector<seq_t> repeats_;
};

} // namespace

bool is_version_of(const bank_state& state, seq_t turn, std::uint64_t fingerprint) {
  const auto has_it = [&](seq_t seq) { return state.at(seq).extra().identity == fingerprint; };
  return has_it(turn) || std::ranges::any_of(records_of_turn(state, turn), has_it);
}

bool has_erased_text(const bank_state& state, seq_t turn) {
  return std::ranges::any_of(records_of_turn(state, turn),
                             [&](seq_t seq) { return state.at(seq).blank; });
}

std::vector<seq_t> find_resent(const reader& session, std::span<const seq_t> branch,
                               std::span<const new_turn> list, std::uint64_t before) {
  resent_finder finder(session, list, before);
  if (!branch.empty()) {
    finder.follow_branch(branch);
    finder.find_on_old_branches();
  } else if (list.size() > min_agreeing) {
    finder.find_in_place();
  }
  if (session.state().has_erasures && list.size() > 1) {
    finder.find_erased_runs();
    if (branch.empty()) {
      finder.find_erased_end();
    }
  }
  return std::move(finder).result();
}

} // namespace memactor::detail
