// The policies that make no summaries: `fifo`, `semantic_lossless` and `none`.

#include "core/prompt/prompt_parts.hpp"
#include "core/prompt/select.hpp"
#include "core/write/messages.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// No budget holds more turns than this window has, so the older ones are only counted.
unit_window window_for(std::uint64_t budget, context_policy policy) {
  constexpr std::uint64_t least_turn_tokens = 2;
  return policy == context_policy::none
             ? unit_window{}
             : unit_window{.max_turns = budget / least_turn_tokens + 1, .surveys_older = true};
}

class dropping_selector {
public:
  dropping_selector(const selection_input& input, prompt_cut& cut)
      : input_(input), cut_(cut),
        policy_(policy_of(input.request.prompt, input.session.settings())),
        listed_(list_units(input.session, window_for(input.request.budget, policy_))),
        limits_(limits_beside_pinned(input, listed_, cut)) {}

  selection select() && {
    if (policy_ == context_policy::none) {
      take_everything();
    } else {
      take_newest();
    }
    selection chosen{
        .blocks = {}, .summaries = {}, .omitted = listed_.unlisted, .room = limits_.room};
    for (std::size_t index = 0; index < listed_.units.size(); ++index) {
      const auto& unit = listed_.units[index];
      if (unit.pinned) {
        chosen.blocks.push_back(input_.maker.of_unit(unit, {}));
      } else if (const auto taken = taken_.find(index); taken != taken_.end()) {
        chosen.blocks.push_back(std::move(taken->second));
      } else {
        chosen.omitted += unit.turns.size();
      }
    }
    return chosen;
  }

private:
  void take_everything() {
    for (std::size_t index = 0; index < listed_.units.size(); ++index) {
      take(index, {}, max_seq);
    }
    if (used_ > limits_.room) {
      const auto budget = input_.request.budget;
      over_budget("under the policy none, the messages", budget - limits_.room + used_, budget);
    }
  }

  void take_newest() {
    const auto note = std::min(limits_.room / 4,
                               input_.maker.of_text(omission_note(input_.session, max_seq)).tokens);
    newest_ = fit_newest_turns(input_, listed_, limits_, limits_.room, limits_.room);
    start_over();
    bool whole = take_tail(limits_.room - (opens_without_user() ? note : 0));
    if (policy_ == context_policy::semantic_lossless && (!whole || used_ > limits_.threshold)) {
      cut_.shortened_before = listed_.units.back().first();
      start_over();
      whole = take_tail(limits_.room - note);
    }
    if (whole) {
      return;
    }
    start_over();
    for (auto index = listed_.units.size(); index-- > 0;) {
      if (listed_.units[index].verified) {
        take(index, {.max_result = limits_.max_result}, limits_.room - note);
      }
    }
    take_tail(limits_.room - note);
  }

  void start_over() {
    taken_.clear();
    used_ = 0;
    for (std::size_t index = 0; index < listed_.units.size(); ++index) {
      if (newest_.firsts.contains(listed_.units[index].first())) {
        take(index, newest_.limits, max_seq);
      }
    }
  }

  /// True if the unit is in.
  bool take(std::size_t index, const unit_limits& limits, std::uint64_t most) {
    if (listed_.units[index].pinned || taken_.contains(index)) {
      return true;
    }
    auto block = input_.maker.of_unit(listed_.units[index], limits);
    if (used_ + block.tokens > most) {
      return false;
    }
    used_ += block.tokens;
    taken_.emplace(index, std::move(block));
    return true;
  }

  /// Goes from the newest back, and is false if it had to stop early.
  bool take_tail(std::uint64_t most) {
    for (auto index = listed_.units.size(); index-- > 0;) {
      if (!take(index, {.max_result = limits_.max_result}, most)) {
        return false;
      }
    }
    return true;
  }

  bool opens_without_user() const {
    return rules_of(input_.request.prompt.format).system_apart && !listed_.units.empty() &&
           message_traits::of(input_.session.state().at(listed_.units.front().first())).role !=
               message_role::user;
  }

  const selection_input& input_;
  prompt_cut& cut_;
  context_policy policy_;
  unit_list listed_;
  prompt_limits limits_;
  newest_turns newest_;
  std::map<std::size_t, prompt_block> taken_;
  std::uint64_t used_ = 0;
};

} // namespace

selection select_by_dropping(const selection_input& input, prompt_cut& cut) {
  cut.unfold();
  return dropping_selector(input, cut).select();
}

} // namespace memactor::detail
