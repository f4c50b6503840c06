// The policies that fold: `dag` and `sawtooth`. A prompt is summaries, then the user's earlier
// words, then masked turns, then whole ones. It only grows until it is full, and is then cut once.

#include "core/prompt/alternation.hpp"
#include "core/prompt/folded_part.hpp"
#include "core/prompt/graph_cut.hpp"
#include "core/prompt/new_cut.hpp"
#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/select.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

class folding_selector {
public:
  folding_selector(const selection_input& input, prompt_cut& cut)
      : input_(input), session_(input.session), state_(session_.state()), cut_(cut),
        sawtooth_(policy_of(input.request.prompt, session_.settings()) == context_policy::sawtooth),
        may_fold_(session_.rights().terms.role >= agent_role::write),
        limits_(limits_beside_pinned(input, list_units(session_, {.first_turn = max_seq}), cut)) {}

  selection select() {
    const bool continues = cut_still_applies();
    if (!continues) {
      auto words = std::move(cut_.words);
      cut_.unfold();
      if (auto everything = follow_cut(full_size())) {
        return *std::move(everything);
      }
      cut_.words = std::move(words);
    }
    // A prompt that is being carried on needs room to grow. Any other may be the only one.
    cut_aim aim{limits_.threshold, limits_.threshold, true};
    if (continues) {
      const bool has_grown = newest_turn() > cut_.made_at;
      auto followed =
          follow_cut(has_grown ? full_size()
                               : limits_.room + room_for_alternation(input_.maker,
                                                                     input_.request.prompt.format));
      if (followed && !gains_by_new_summaries_) {
        return *std::move(followed);
      }
      if (!followed) {
        aim = {(limits_.floor + limits_.threshold) / 2, limits_.threshold};
      }
    }
    if (sawtooth_) {
      aim = {limits_.floor, limits_.floor};
    }
    make_cut(input_, limits_, aim, cut_);
    return follow_cut(max_seq).value();
  }

private:
  /// `dag` starts folding at the threshold, and goes on growing by a third meanwhile.
  std::uint64_t full_size() const {
    return sawtooth_ ? limits_.threshold : std::min(limits_.room, (limits_.threshold + 1) * 4 / 3);
  }

  seq_t newest_turn() const { return state_.sessions[session_.session()].last_turn; }

  bool cut_still_applies() const {
    const auto budget = input_.request.budget;
    // Some clients work out their budget anew for each turn.
    const bool like_budget = budget * 10 >= cut_.budget * 9 && budget * 9 <= cut_.budget * 10;
    const auto stands = [&](seq_t seq) {
      return seq == 0 || seq > cut_.made_at || state_.at(seq).standing();
    };
    return cut_.budget != 0 && like_budget && session_.head() == state_.head() &&
           stands(cut_.first_turn) && stands(cut_.masked_before) && stands(cut_.spared_turn) &&
           stands(cut_.frontier);
  }

  unit_limits limits_for(const turn_unit& unit) const {
    if (unit.first() > cut_.made_at) {
      return {.max_result = limits_.max_result};
    }
    return {cut_.max_result, cut_.max_text, cut_.max_question,
            unit.first() < cut_.masked_before && unit.first() != cut_.spared_turn};
  }

  /// Nothing if the prompt would take more than `most`, beside what is pinned.
  std::optional<selection> follow_cut(std::uint64_t most) {
    const auto listed = list_units(
        session_,
        {.first_turn = cut_.first_turn, .max_turns = most, .spared_turn = cut_.spared_turn});
    selection chosen{.blocks = {}, .summaries = {}, .room = limits_.room};
    chosen.blocks.reserve(listed.units.size());
    std::uint64_t used = 0;
    seq_set shown;
    for (auto unit = listed.units.rbegin(); unit != listed.units.rend(); ++unit) {
      const auto& block =
          chosen.blocks.emplace_back(input_.maker.of_unit(*unit, limits_for(*unit)));
      used += unit->pinned ? 0 : block.tokens;
      if (used > most) {
        return std::nullopt;
      }
      if (unit->first() < cut_.first_turn) {
        shown.insert(unit->turns.begin(), unit->turns.end());
      }
    }
    std::ranges::reverse(chosen.blocks);
    if (listed.whole_from != cut_.first_turn) {
      return std::nullopt;
    }
    if (cut_.first_turn != 0) {
      const auto before = chosen.tokens();
      add_earlier_turns(chosen, shown);
      used += chosen.tokens() - before +
              room_for_alternation(input_.maker, input_.request.prompt.format);
    }
    if (used > most) {
      return std::nullopt;
    }
    chosen.compaction_due = chosen.fold_before != 0 || is_past_threshold(session_, limits_);
    return chosen;
  }

  /// The kept words that are not in place, in runs that can each be one block.
  std::vector<std::vector<kept_word>> runs_of_words(const seq_set& in_place) const {
    const auto is_plain = [&](seq_t turn) {
      const auto& known = state_.at(turn);
      return known.type == record_type::message &&
             message_traits::of(known).role == message_role::user;
    };
    const auto follows = [&](seq_t earlier, seq_t later) {
      const auto counted = cut_.correction.credit_through;
      return earlier < later && is_plain(earlier) && is_plain(later) &&
             in_place.lower_bound(earlier) == in_place.lower_bound(later) &&
             (earlier <= counted) == (later <= counted);
    };
    std::vector<std::vector<kept_word>> runs;
    for (const auto& word : cut_.words) {
      if (in_place.contains(word.turn) || !session_.shows(word.turn)) {
        continue;
      }
      if (runs.empty() || !follows(runs.back().back().turn, word.turn)) {
        runs.emplace_back();
      }
      runs.back().push_back(word);
    }
    return runs;
  }

  void add_earlier_turns(selection& chosen, seq_set& shown) {
    const auto turns_in_place = std::ssize(chosen.blocks);
    bool has_words = false;
    for (const auto& run : runs_of_words(shown)) {
      auto block = input_.maker.of_words(run);
      for (const auto& word : run) {
        // A result that came with the words still belongs in the summary, as does a cut middle.
        const bool is_whole =
            word.max_tokens == 0 && !message_traits::of(state_.at(word.turn)).also_speaks;
        if (is_whole && std::ranges::binary_search(block.turns, word.turn)) {
          shown.insert(shown.end(), word.turn);
        }
      }
      if (!block.messages.empty()) {
        chosen.blocks.push_back(std::move(block));
        has_words = true;
      }
    }
    const auto first_turn = [](const prompt_block& block) { return block.turns.front(); };
    const auto words = chosen.blocks.begin() + turns_in_place;
    std::ranges::sort(words, chosen.blocks.end(), {}, first_turn);
    std::ranges::inplace_merge(chosen.blocks, words, {}, first_turn);

    auto folded =
        fold_earlier_turns(session_, input_.maker, cut_, shown, chosen.blocks, input_.cache);
    chosen.summaries = std::move(folded.summaries);
    account_for(folded.unnamed_turns, folded.has_handover, chosen);
    if (has_words) {
      folded.blocks.push_back(input_.maker.of_text(lifted_words_note(session_)));
      folded.blocks.back().lifted = true;
    }
    chosen.blocks.insert(chosen.blocks.begin(), std::make_move_iterator(folded.blocks.begin()),
                         std::make_move_iterator(folded.blocks.end()));
  }

  /// The hand-over was written from these turns themselves. A summary that has covered them since
  /// is reported, but does not change the text. One that another agent's read caused must not even
  /// be reported, and only an agent that cannot fold has any of those.
  void account_for(std::span<const seq_t> turns, bool are_condensed, selection& chosen) {
    const bool names_none = chosen.summaries.empty();
    std::uint64_t newly_covered_tokens = 0;
    for (const auto seq : turns) {
      const auto cover = state_.at(seq).covered_by;
      const bool is_new = cover > cut_.frontier;
      if (cover == 0 || (is_new && !may_fold_)) {
        chosen.fold_before = cut_.first_turn;
      }
      if (cover == 0 || (is_new && !may_fold_) || !are_condensed) {
        ++chosen.omitted;
      } else if (is_new && session_.shows(cover)) {
        newly_covered_tokens += state_.at(seq).tokens;
        if (std::ranges::count(chosen.summaries, cover) == 0) {
          chosen.summaries.push_back(cover);
        }
      }
    }
    gains_by_new_summaries_ =
        newly_covered_tokens > (names_none ? 0 : 2 * limits_.room) && !awaits_tool_with_thinking();
  }

  /// A cut now would cost the model the thinking behind its open calls.
  bool awaits_tool_with_thinking() const {
    if (!rules_of(input_.request.prompt.format).signs_prefix) {
      return false;
    }
    const auto listed = list_units(session_, {.max_turns = 1});
    if (listed.units.empty()) {
      return false;
    }
    const auto& open = listed.units.back().turns;
    return message_traits::of(state_.at(open.back())).role == message_role::tool &&
           message_traits::of(state_.at(open.front())).reasons;
  }

  const selection_input& input_;
  const reader& session_;
  const bank_state& state_;
  prompt_cut& cut_;
  bool sawtooth_;
  bool may_fold_;
  prompt_limits limits_;
  /// Whether summaries that were written since the cut are worth a changed prefix.
  bool gains_by_new_summaries_ = false;
};

} // namespace

selection select_by_folding(const selection_input& input, prompt_cut& cut) {
  return folding_selector(input, cut).select();
}

} // namespace memactor::detail
