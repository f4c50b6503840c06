// What every policy keeps: the pinned turns, the newest user turn and the newest unit.

#include "core/prompt/select.hpp"

#include "core/prompt/prompt_parts.hpp"

namespace memactor::detail {
namespace {

/// A result is not cut below this merely to leave room for older turns.
constexpr std::uint64_t min_useful_result_tokens = 400;
constexpr std::uint64_t min_squeezed_tokens = 16;
/// Less of a question than this would not be the question.
constexpr std::uint64_t min_question_tokens = 100;

} // namespace

std::uint64_t selection::tokens() const {
  std::uint64_t total = 0;
  for (const auto& block : blocks) {
    total += block.tokens;
  }
  return total;
}

prompt_limits limits_beside_pinned(const selection_input& input, const unit_list& listed,
                                   prompt_cut& cut) {
  auto taken = input.fixed;
  for (const auto& unit : listed.units) {
    taken += unit.pinned ? input.maker.of_unit(unit, {}).tokens : 0;
  }
  const auto budget = input.request.budget;
  if (taken > budget + cut.correction.credit) {
    over_budget("the system prompt, tools and pinned items", taken, budget);
  }
  if (taken > cut.correction.estimate_within(budget)) {
    cut.correction = {};
  }
  const auto& settings = input.session.settings().compaction;
  prompt_limits limits(cut.correction.estimate_within(budget) - taken, settings);
  // Previews must not change their size with each report.
  limits.max_result = prompt_limits(budget - std::min(budget, taken), settings).max_result;
  return limits;
}

newest_turns fit_newest_turns(const selection_input& input, const unit_list& listed,
                              const prompt_limits& limits, std::uint64_t wanted,
                              std::uint64_t room) {
  std::vector<const turn_unit*> units;
  for (const auto& unit : listed.units) {
    if (!unit.pinned && (unit.first() == input.anchor || &unit == &listed.units.back())) {
      units.push_back(&unit);
    }
  }
  newest_turns newest;
  const auto fits = [&](std::uint64_t most) {
    newest.tokens = 0;
    newest.firsts.clear();
    for (const auto* unit : units) {
      newest.tokens += input.maker.of_unit(*unit, newest.limits).tokens;
      newest.firsts.insert(unit->first());
    }
    return newest.tokens <= most;
  };
  const auto shrinks_to = [&](std::uint64_t& limit, std::uint64_t least, std::uint64_t most) {
    while (!fits(most)) {
      if (limit <= least) {
        return false;
      }
      limit = std::max(least, std::min(limit, room) * 3 / 4);
    }
    return true;
  };
  for (;;) {
    newest.limits = {.max_result = limits.max_result};
    if (shrinks_to(newest.limits.max_result, min_useful_result_tokens, wanted) ||
        shrinks_to(newest.limits.max_text, min_useful_result_tokens, room) ||
        shrinks_to(newest.limits.max_result, min_squeezed_tokens, room) ||
        shrinks_to(newest.limits.max_text, min_squeezed_tokens, room) ||
        shrinks_to(newest.limits.max_question, min_question_tokens, room)) {
      return newest;
    }
    if (units.back()->first() == input.anchor) {
      const auto budget = input.request.budget;
      over_budget("the newest user message and what must go with it",
                  budget - std::min(budget, room) + newest.tokens, budget);
    }
    units.pop_back();
  }
}

std::string omission_note(const reader& session, std::uint64_t count) {
  return own_block(session, "omitted", fmt::format("{} earlier items are not shown", count));
}

} // namespace memactor::detail
