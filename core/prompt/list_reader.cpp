#include "core/prompt/list_reader.hpp"

#include "core/prompt/own_blocks.hpp"
#include "core/write/messages.hpp"

#include <unordered_map>

namespace memactor::detail {
namespace {

/// The older prompts are tried only if the newest explain the list badly.
constexpr std::size_t newest_prompts_tried = 4;
constexpr std::size_t older_prompts_tried = 256;
/// A window is looked for among as many turns as the list has, and this many more.
constexpr std::size_t window_slack = 256;
/// In a history that repeats itself, so many times the list is compared before the search ends.
constexpr std::size_t max_window_passes = 16;
/// A window may open with so many messages of the client's own, such as its summary.
constexpr std::size_t max_foreign_head = 2;
/// A run this long is no coincidence, wherever it lies.
constexpr std::size_t convincing_run = 6;
/// Nor are so many messages, each in its place, on the two sides of an edited one.
constexpr std::size_t convincing_edit = 4;

class list_reader {
public:
  list_reader(const reader& session, const sent_list& list, bool is_whole,
              const std::optional<std::string>& agent, prompt_cache& cache)
      : session_(session), state_(session.state()),
        turns_(session.view().histories[session.session()].turns), list_(list), is_whole_(is_whole),
        agent_(agent), matcher_(session, list, agent, !is_whole, cache) {}

  list_verdict read() {
    const auto prefix = longest_prefix();
    const bool explains_all =
        prefix.matched > 0 && (prefix.first_left == 0 || prefix.end == list_.size());
    if (!is_whole_ && !explains_all && list_.size() > 1) {
      const auto from = prefix.matched > 0 ? prefix : aligned_stretch{};
      if (const auto window = best_window(from)) {
        return verdict_on(*window);
      }
      if (prefix.matched == 0 && !turns_.empty() && opens_with_last_question()) {
        return {list_reading::edited, 0, 0, newest_message()};
      }
    }
    if (prefix.matched > 0) {
      return verdict_on(prefix, list_reading::continued);
    }
    return verdict_without_a_match();
  }

private:
  struct window_match {
    aligned_stretch stretch;
    /// Where its run starts, in the list and in the history.
    std::size_t start = 0;
    seq_t first_turn = 0;
    /// Whether the list's start is not known.
    bool has_head = false;
  };

  aligned_stretch longest_prefix() {
    along_history_ = matcher_.along(slot_sequence(session_, {}), 0);
    auto best = along_history_.matched > 0 ? along_history_ : aligned_stretch{};
    const auto try_prompts = [&](const std::vector<prompt_record>& prompts) {
      for (const auto& recorded : prompts) {
        const auto stretch = matcher_.along(slot_sequence(session_, recorded), 0);
        if (stretch.matched > 0 && stretch.is_better_than(best)) {
          best = stretch;
        }
      }
    };
    const auto is_explained = [&] { return best.matched > 0 && best.first_left == 0; };
    prompts_ = recent_prompts(session_, agent_, 1);
    try_prompts(prompts_);
    // No other prompt reaches past the newest turn.
    if (is_explained() && !turns_.empty() && best.last_matched == turns_.back()) {
      return best;
    }
    try_prompts(recent_prompts(session_, agent_, newest_prompts_tried));
    if (!is_explained() && !list_.empty() && holds_own_block(list_[0], state_.id)) {
      try_prompts(recent_prompts(session_, agent_, older_prompts_tried));
      // It may be a prompt that another agent has handed over.
      if (!is_explained()) {
        try_prompts(anyones_recent_prompts(session_, older_prompts_tried));
      }
    }
    return best;
  }

  /// The run of the list, after `prefix`, that best continues the end of the history.
  std::optional<window_match> best_window(const aligned_stretch& prefix) {
    places_.clear();
    for (auto index = list_.size(); index-- > prefix.end;) {
      places_[list_.fingerprint(index)] = index;
    }
    work_left_ = max_window_passes * list_.size() + window_slack;
    std::optional<window_match> best;
    const auto reach = list_.size() + window_slack;
    const prompt_record recent{.through =
                                   turns_.size() > reach ? turns_[turns_.size() - reach - 1] : 0};
    search_windows(slot_sequence(session_, recent), reach, prefix, best);
    if (!prompts_.empty()) {
      search_windows(slot_sequence(session_, prompts_.front()), prompts_.front().slots.size(),
                     prefix, best);
    }
    return best;
  }

  void search_windows(slot_sequence slots, std::size_t count, const aligned_stretch& prefix,
                      std::optional<window_match>& best) {
    for (; count > 0 && work_left_ > 0; --count) {
      const auto from_here = slots;
      const auto slot = slots.next();
      if (!slot) {
        return;
      }
      if (slot->turn == 0 || slot->turn < prefix.first_left || matcher_.is_gone(*slot)) {
        continue;
      }
      auto start = prefix.end;
      if (const auto place = places_.find(state_.at(slot->turn).extra().identity);
          place != places_.end()) {
        start = place->second;
      } else if (slot->check == 0 ||
                 slot->check != slot_check(session_, list_.fingerprint(start), slot->sources)) {
        continue;
      }
      // The rest of the best run would only be found again.
      if (best && best->stretch.first_left == 0 && start > best->start) {
        continue;
      }
      const window_match found{matcher_.along(from_here, start), start, slot->turn,
                               prefix.end == 0 && start > 0};
      work_left_ -= std::min(work_left_, found.stretch.end - start + 1);
      if (found.stretch.is_better_than(best ? best->stretch : prefix) &&
          is_credible(found, prefix)) {
        best = found;
      }
    }
  }

  /// A client that sends only new messages may repeat an old one by chance, and must lose nothing.
  bool is_credible(const window_match& found, const aligned_stretch& prefix) const {
    const auto& run = found.stretch;
    const bool goes_on = run.end < list_.size();
    if (prefix.end > 0 && !resumes_after(prefix, found)) {
      return false;
    }
    // One exchange that brings nothing new is more likely said again than sent again.
    if (list_.size() == 2 && !goes_on && run.first_left == 0 &&
        list_[1].role != message_role::tool) {
      return false;
    }
    if (found.has_head && run.matched < (found.start <= max_foreign_head ? 2 : convincing_run) &&
        !head_is_known(found) && edited_before(found) == 0) {
      return false;
    }
    if (run.first_left == 0 || matcher_.is_redecorated(run.first_left, run.end)) {
      return run.matched > 0;
    }
    if (run.matched >= convincing_run || (run.matched > 0 && goes_on_after_edit(run))) {
      return true;
    }
    if (goes_on && run.matched > 0 && replaces_a_reminder(run)) {
      return true;
    }
    const auto questions = questions_from(run.first_left);
    const bool edits_last_question =
        goes_on && questions == 1 && role_of(run.first_left) == message_role::user;
    return run.matched >= 2 &&
           (questions == 0 || edits_last_question || (!goes_on && run.matched > 2));
  }

  /// Whether the list differs from the history at the end of a run, and then agrees with it again.
  bool goes_on_after_edit(const aligned_stretch& run) const {
    std::size_t agreeing = 0;
    auto index = run.end;
    const auto end = std::min(list_.size(), run.end + 2 * convincing_run);
    for (auto turn = std::lower_bound(turns_.begin(), turns_.end(), run.first_left);
         turn != turns_.end() && index < end; ++turn) {
      if (!is_live_message(*turn)) {
        continue;
      }
      if (matcher_.is_anothers(*turn)) {
        return false;
      }
      agreeing += !matcher_.is_gone({*turn}) && matcher_.matches({*turn}, index) ? 1 : 0;
      ++index;
    }
    return agreeing >= 2 && run.matched + agreeing >= convincing_edit;
  }

  /// Whether a run is the rest of a list that keeps its head and cuts its middle.
  bool resumes_after(const aligned_stretch& head, const window_match& found) const {
    const auto& run = found.stretch;
    if (found.start != head.end) {
      return false;
    }
    if (run.matched >= 2) {
      return true;
    }
    // The newest turn alone is enough, unless only the client's own words are cut.
    const auto skipped = message_before(found.first_turn);
    return run.first_left == 0 && run.end < list_.size() && skipped != 0 &&
           role_of(skipped) == message_role::assistant;
  }

  /// Whether the history ends with a question and a passing remark of the client's, and the list
  /// has the answer in place of that remark.
  bool replaces_a_reminder(const aligned_stretch& run) const {
    const auto role = role_of(run.first_left);
    return run.first_left == newest_message() && !matcher_.is_anothers(run.first_left) &&
           (role == message_role::user || role == message_role::system) &&
           list_[run.end - 1].role == message_role::user &&
           list_[run.end].role == message_role::assistant;
  }

  message_role role_of(seq_t turn) const { return message_traits::of(state_.at(turn)).role; }

  bool is_live_message(seq_t turn) const {
    return state_.at(turn).type == record_type::message && !state_.at(turn).marks.superseded;
  }

  seq_t message_before(seq_t turn) const {
    do {
      turn = state_.at(turn).previous;
    } while (turn != 0 && (!is_live_message(turn) || message_traits::of(state_.at(turn)).preamble));
    return turn;
  }

  seq_t newest_message() const {
    const auto last = turns_.back();
    return is_live_message(last) ? last : message_before(last);
  }

  /// How many turns from this one on are questions or are another's, counted up to two.
  std::size_t questions_from(seq_t first) const {
    std::size_t count = 0;
    for (auto turn = std::lower_bound(turns_.begin(), turns_.end(), first);
         turn != turns_.end() && count < 2; ++turn) {
      if (is_live_message(*turn) &&
          (role_of(*turn) == message_role::user || matcher_.is_anothers(*turn))) {
        ++count;
      }
    }
    return count;
  }

  bool opens_with_last_question() const {
    const auto last = newest_message();
    return last != 0 && !matcher_.is_anothers(last) && matcher_.is_redecorated(last, 0);
  }

  /// How many of the messages before a run are neither the runtime's nor the turns before that run,
  /// counted up to `limit`.
  std::size_t unknown_in_head(const window_match& found, std::size_t limit) const {
    auto turn = found.first_turn;
    std::size_t unknown = 0;
    for (auto index = found.start; unknown < limit && index-- > 0;) {
      work_left_ -= work_left_ > 0 ? 1 : 0;
      turn = turn != 0 ? message_before(turn) : 0;
      const bool is_known =
          turn != 0 && (matcher_.is_gone({turn}) || matcher_.matches({turn}, index));
      unknown += is_known || holds_own_block(list_[index], state_.id) ? 0 : 1;
    }
    return unknown;
  }
  bool head_is_known(const window_match& found) const { return unknown_in_head(found, 1) == 0; }

  /// The turn just before a run, if the list's first message is a new form of it. Else 0.
  seq_t edited_before(const window_match& found) const {
    const auto turn = found.start == 1 ? message_before(found.first_turn) : 0;
    if (turn == 0 || head_is_known(found) || matcher_.is_anothers(turn)) {
      return 0;
    }
    const bool is_first_turn = message_before(turn) == 0 && role_of(turn) == list_[0].role;
    return is_first_turn || matcher_.is_redecorated(turn, 0) ? turn : 0;
  }

  list_verdict verdict_on(const window_match& found) const {
    if (const auto edited = found.has_head ? edited_before(found) : 0) {
      return {list_reading::edited, 0, 0, edited};
    }
    auto verdict = verdict_on(found.stretch, list_reading::window);
    verdict.passed_over = found.has_head ? unknown_in_head(found, found.start) : 0;
    return verdict;
  }

  list_verdict verdict_on(const aligned_stretch& run, list_reading usual) const {
    if (run.first_left == 0) {
      return {usual, run.end, 0, 0, run.ends_on_gone && run.end == list_.size()};
    }
    const bool goes_on = run.end < list_.size();
    const bool asks_again = !goes_on && role_of(run.first_left) == message_role::assistant &&
                            questions_from(run.first_left) == 0 &&
                            list_[run.end - 1].role != message_role::assistant;
    if (asks_again) {
      return {list_reading::regenerated, run.end, 0, run.first_left};
    }
    if (goes_on || is_whole_) {
      return {list_reading::edited, run.end, 0, run.first_left};
    }
    return {usual, run.end};
  }

  list_verdict verdict_without_a_match() const {
    const bool nothing_to_match = std::none_of(turns_.begin(), turns_.end(), [&](seq_t seq) {
      return session_.shows(seq) || matcher_.is_anothers(seq);
    });
    if (!is_whole_ && !nothing_to_match) {
      return {};
    }
    if (!is_whole_ && !list_.empty() && along_history_.end == list_.size()) {
      fail(error_code::conflict,
           "every stored turn is gone, so this list may be new or the old one "
           "again; give {} as append or full",
           field_name{"mode"});
    }
    if (along_history_.first_left != 0) {
      return {list_reading::edited, along_history_.end, 0, along_history_.first_left};
    }
    return {along_history_.end > 0 ? list_reading::continued : list_reading::appended,
            along_history_.end};
  }

  const reader& session_;
  const bank_state& state_;
  const shared_vector<seq_t>& turns_;
  const sent_list& list_;
  bool is_whole_;
  const std::optional<std::string>& agent_;
  list_matcher matcher_;

  aligned_stretch along_history_;
  std::vector<prompt_record> prompts_;
  /// The first place of each fingerprint in the part of the list that is still unexplained.
  std::unordered_map<std::uint64_t, std::size_t> places_;
  mutable std::size_t work_left_ = 0;
};

} // namespace

list_verdict read_list(const reader& session, const sent_list& list, bool is_whole,
                       const std::optional<std::string>& agent, prompt_cache& cache) {
  return list_reader(session, list, is_whole, agent, cache).read();
}

} // namespace memactor::detail
