#include "core/prompt/calibration.hpp"

#include "core/write/messages.hpp"

namespace memactor::detail {
namespace {

/// A denser tokenizer explains so much of a gap. The rest is taken for something fixed that was
/// sent beside the prompt.
constexpr std::uint64_t max_excess_per_mille = 500;
/// Kept above the provider's count.
constexpr std::uint64_t margin_per_mille = 20;

/// A count below this share of the estimate has left out the cached tokens. That is easy to do with
/// Anthropic, whose `input_tokens` is without them.
std::uint64_t least_credible_per_mille(message_format format) {
  return format == message_format::anthropic ? 500 : 200;
}

} // namespace

token_correction correction_after(const selection_input& input, const prompt_record& last,
                                  const provider_report& report) {
  const auto& state = input.session.state();
  // Without a newer prompt record, the previous prompt was the last one plus some of the turns
  // since.
  auto at_most = last.estimate != 0 ? last.estimate : input.fixed;
  if (last.estimate == 0 && last.through != 0) {
    return last.cut.correction;
  }
  std::uint64_t new_tokens = 0;
  bool has_old_turns = last.estimate != 0;
  bool has_answer = false;
  const auto& turns = input.session.view().histories[input.session.session()].turns;
  for (auto turn = std::upper_bound(turns.begin(), turns.end(), last.through); turn != turns.end();
       ++turn) {
    if (input.session.shows(*turn)) {
      (*turn < report.first_new ? at_most : new_tokens) += state.at(*turn).tokens;
      has_old_turns = has_old_turns || *turn < report.first_new;
      has_answer =
          has_answer || message_traits::of(state.at(*turn)).role == message_role::assistant;
    }
  }
  // If every turn is new, the report can only be about these same turns.
  at_most += has_old_turns ? 0 : new_tokens;

  if (report.tokens > at_most) {
    const auto gap = report.tokens - at_most;
    const auto per_mille = std::min(max_excess_per_mille, gap * 1000 / at_most / 10 * 10);
    return {.excess_per_mille = per_mille, .excess_tokens = gap - at_most * per_mille / 1000};
  }
  if (last.estimate != 0 && !has_answer) {
    // No model has answered the last prompt, so the report is an old one sent again.
    return last.cut.correction;
  }
  const auto with_margin = report.tokens + report.tokens * margin_per_mille / 1000 + 1;
  const auto least_credible =
      last.estimate * least_credible_per_mille(input.request.prompt.format) / 1000;
  // A prompt that was made for another budget may not be the one that was counted.
  if (with_margin >= last.estimate || report.tokens < least_credible ||
      last.budget != input.request.budget) {
    return {};
  }
  return {.credit = last.estimate - with_margin,
          .credit_base = last.estimate,
          .credit_through = last.through};
}

std::uint64_t credit_left(const selection_input& input, const selection& chosen,
                          const token_correction& correction) {
  auto kept = input.fixed;
  for (const auto& block : chosen.blocks) {
    if (block.turns.empty() || block.turns.front() <= correction.credit_through) {
      kept += block.tokens;
    }
  }
  const auto share = static_cast<double>(kept) /
                     static_cast<double>(std::max<std::uint64_t>(correction.credit_base, 1));
  // The notes between turns are not among the blocks yet.
  constexpr double nearly_all = 0.99;
  return share >= nearly_all
             ? correction.credit
             : static_cast<std::uint64_t>(static_cast<double>(correction.credit) * share);
}

} // namespace memactor::detail
