#include "core/prompt/new_cut.hpp"

#include "core/prompt/alternation.hpp"
#include "core/prompt/graph_cut.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/user_words.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

// Shares of the size that a cut aims for.
constexpr double words_share = 0.5;
constexpr double unmasked_share = 0.33;
constexpr double least_summary_share = 0.25;
/// Of what the words and the unmasked turns leave. The rest is for masked turns.
constexpr double summary_share = 0.7;
/// Of the room, the most that a prompt takes just after a cut, for the sake of its summaries.
constexpr double fullest_share = 0.85;
/// Of the room, what the newest results must leave to older turns.
constexpr double reserved_share = 0.45;
/// Of the room, what may be spent on reaching back to where the stored summaries end.
constexpr double reach_share = 0.12;
/// No message costs less, which bounds how many turns a prompt can show.
constexpr std::uint64_t min_turn_tokens = 4;

std::uint64_t share_of(std::uint64_t whole, double share) {
  return static_cast<std::uint64_t>(static_cast<double>(whole) * share);
}

std::uint64_t left_of(std::uint64_t whole, std::uint64_t used) {
  return whole - std::min(whole, used);
}

class cut_maker {
public:
  cut_maker(const selection_input& input, const prompt_limits& limits, const cut_aim& aim,
            prompt_cut& cut)
      : input_(input), state_(input.session.state()), limits_(limits), aim_(aim), cut_(cut),
        earlier_words_(cut.words),
        listed_(list_units(input.session, {.max_turns = limits.room / min_turn_tokens})),
        units_(listed_.units), first_(units_.size()) {}

  void run() {
    cut_.unfold();
    cut_.budget = input_.request.budget;
    cut_.made_at = state_.head();
    cut_.frontier = newest_summary(input_.session);
    cut_.spared_turn = input_.anchor;
    take_newest();
    take_unmasked(share_of(aim_.target, unmasked_share));
    if (is_sawtooth() || !masking_is_enough()) {
      fold();
    }
  }

private:
  bool is_sawtooth() const {
    return policy_of(input_.request.prompt, input_.session.settings()) == context_policy::sawtooth;
  }
  bool is_taken(const turn_unit& unit) const {
    return unit.pinned || newest_.firsts.contains(unit.first());
  }
  bool can_go_back() const {
    return first_ > 0 && units_[first_ - 1].first() >= listed_.whole_from;
  }
  seq_t first_turn() const {
    return first_ < units_.size() ? units_[first_].first() : cut_.made_at + 1;
  }

  std::uint64_t cost_of_unit(std::size_t index, bool masked) const {
    auto limits = newest_.limits;
    limits.masked = masked;
    return is_taken(units_[index]) ? 0 : input_.maker.of_unit(units_[index], limits).tokens;
  }

  /// The stored size of the turns before one, counted no further than `enough`.
  std::uint64_t tokens_before(seq_t end, std::uint64_t enough) const {
    const auto& turns = input_.session.view().histories[input_.session.session()].turns;
    std::uint64_t tokens = 0;
    for (auto turn = turns.begin(); turn != turns.end() && *turn < end && tokens < enough; ++turn) {
      if (*turn != input_.anchor && input_.session.shows(*turn)) {
        tokens += state_.at(*turn).tokens;
      }
    }
    return std::min(tokens, enough);
  }

  void take_newest() {
    const auto reserved = units_.empty() ? 0
                                         : tokens_before(units_.back().first(),
                                                         share_of(limits_.room, reserved_share));
    newest_ = fit_newest_turns(input_, listed_, limits_, limits_.room - reserved, limits_.room);
    cut_.max_result = newest_.limits.max_result;
    cut_.max_text = newest_.limits.max_text;
    cut_.max_question = newest_.limits.max_question;
    used_ = newest_.tokens;
    // Large newest turns push the size up, and not the older ones out.
    const auto least = std::min(
        used_ + std::min(reserved, share_of(aim_.target, 1 - unmasked_share)), limits_.room);
    target_ = std::max(aim_.target, least);
  }

  /// Adds whole units from the newest back while the prompt stays within `most`.
  void take_unmasked(std::uint64_t most) {
    const auto max_turns = input_.session.settings().compaction.fresh_tail;
    for (std::size_t turns = 0; can_go_back(); --first_) {
      const auto cost = cost_of_unit(first_ - 1, false);
      turns += units_[first_ - 1].turns.size();
      if (cost > 0 && (used_ + cost > most || turns > max_turns)) {
        break;
      }
      used_ += cost;
    }
    cut_.masked_before = first_turn();
  }

  /// Tries to keep every turn, with the older ones masked.
  bool masking_is_enough() {
    if (listed_.whole_from != 0) {
      return false;
    }
    auto total = used_;
    std::vector<std::uint64_t> masked(first_);
    for (auto index = first_; index-- > 0;) {
      masked[index] = cost_of_unit(index, true);
      total += masked[index];
      if (total > std::max(aim_.tolerated, target_)) {
        return false;
      }
    }
    for (; first_ > 0; --first_) {
      total = total - masked[first_ - 1] + cost_of_unit(first_ - 1, false);
      if (total > target_) {
        break;
      }
    }
    cut_.masked_before = first_turn();
    cut_.frontier = 0;
    return true;
  }

  void fold() {
    used_ += room_for_alternation(input_.maker, input_.request.prompt.format);
    take_words();
    const auto left = left_of(target_, used_);
    const auto useful = 2 * summary_wrapper_tokens + tokens_before(first_turn(), limits_.room) / 2;
    const auto ceiling =
        is_sawtooth() ? target_ : std::max(target_, share_of(limits_.room, fullest_share));
    const auto least =
        std::min(left_of(ceiling, used_),
                 std::max(3 * summary_wrapper_tokens, share_of(aim_.target, least_summary_share)));
    cut_.summary_tokens = std::min(std::max(share_of(left, summary_share), least), useful);
    // What a model was paid to write is worth a larger prompt.
    cut_.summary_tokens = std::max(
        cut_.summary_tokens,
        std::min(room_for_whole_summaries(input_.session, first_turn()), left_of(ceiling, used_)));
    used_ += cut_.summary_tokens;

    while (can_go_back() && take_masked(target_)) {
    }
    if (aim_.reaches_back) {
      reach_back_to_summaries();
    }
    cut_.first_turn = first_turn();
    for (const auto& [turn, priced] : words_) {
      cut_.words.push_back(priced.word);
    }
  }

  void take_words() {
    std::set<seq_t> shown;
    for (const auto& unit : units_) {
      if (is_taken(unit)) {
        shown.insert(unit.turns.begin(), unit.turns.end());
      }
    }
    const auto note = input_.maker.of_text(lifted_words_note(input_.session)).tokens;
    const auto left = left_of(target_, used_);
    // However small the prompt, a few lines on what was done must fit too.
    const auto room = std::min(share_of(aim_.target, words_share),
                               left_of(left, std::max(left / 4, 3 * summary_wrapper_tokens)));
    words_ = choose_user_words(input_.session, input_.maker, first_turn(), shown, earlier_words_,
                               left_of(room, note));
    used_ += words_.empty() ? 0 : note;
    for (const auto& [turn, priced] : words_) {
      used_ += priced.tokens;
    }
  }

  /// Adds one more unit, masked, if the prompt then stays within `most`.
  bool take_masked(std::uint64_t most) {
    const auto lifted = words_.lower_bound(units_[first_ - 1].first());
    auto total = used_ + cost_of_unit(first_ - 1, true);
    for (auto word = lifted; word != words_.end(); ++word) {
      total -= word->second.tokens;
    }
    if (total > std::max(most, used_)) {
      return false;
    }
    words_.erase(lifted, words_.end());
    used_ = total;
    --first_;
    return true;
  }

  /// A few turns between the summaries and the prompt would call for one more fold.
  void reach_back_to_summaries() {
    const auto before = std::tuple(first_, used_, words_);
    const auto most = std::min(limits_.room, used_ + share_of(limits_.room, reach_share));
    while (can_go_back()) {
      if (state_.at(units_[first_ - 1].turns.back()).covered_by != 0) {
        return;
      }
      if (!take_masked(most)) {
        break;
      }
    }
    std::tie(first_, used_, words_) = before;
  }

  const selection_input& input_;
  const bank_state& state_;
  const prompt_limits& limits_;
  const cut_aim& aim_;
  prompt_cut& cut_;
  std::vector<kept_word> earlier_words_;
  unit_list listed_;
  const std::vector<turn_unit>& units_;

  newest_turns newest_;
  std::map<seq_t, priced_word> words_;
  /// The index of the oldest unit of the run that ends the prompt.
  std::size_t first_;
  std::uint64_t used_ = 0;
  std::uint64_t target_ = 0;
};

} // namespace

std::string lifted_words_note(const reader& session) {
  return own_block(session, "omitted",
                   "Earlier messages of the user's follow word for word, as many as fit. They were "
                   "answered at the time; the replies are left out.");
}

void make_cut(const selection_input& input, const prompt_limits& limits, const cut_aim& aim,
              prompt_cut& cut) {
  cut_maker(input, limits, aim, cut).run();
}

} // namespace memactor::detail
