#include "core/summary/model_input.hpp"

#include "core/summary/plan.hpp"

namespace memactor::detail {

namespace {

model_input take_input(const reader& bank, std::span<const seq_t>& seqs, std::uint64_t max_tokens) {
  const auto& settings = bank.settings();
  model_input input;
  for (std::uint64_t tokens = 0; !seqs.empty() && tokens < max_tokens; seqs = seqs.subspan(1)) {
    const auto& known = bank.state().at(seqs.front());
    const bool may_leave =
        bank.shows(seqs.front()) && known.sensitivity <= settings.models.max_sensitivity;
    if (const auto full = may_leave ? bank.load(seqs.front()) : nullptr) {
      input.seqs.push_back(seqs.front());
      input.passages.push_back(passage_of(bank.state(), *full));
      tokens += known.tokens;
    }
  }
  return input;
}

} // namespace

answered_input ask_about(const reader& bank, std::span<const seq_t>& seqs, bool asks_anyway,
                         const std::function<model_prompt(std::span<const passage>)>& prompt_for,
                         const model_call& model) {
  constexpr std::uint64_t least_tokens = 200;
  for (auto max_tokens = bank.settings().compaction.leaf_tokens;; max_tokens /= 2) {
    auto rest = seqs;
    answered_input asked{take_input(bank, rest, max_tokens), {}};
    // One long source must not stand in the way for ever.
    if (auto& last = asked.input.passages;
        max_tokens < bank.settings().compaction.leaf_tokens && !last.empty()) {
      last.back().text = start_and_end(last.back().text, max_tokens, bank.settings().tokens);
    }
    try {
      if (asks_anyway || !asked.input.seqs.empty()) {
        asked.answer = model(prompt_for(asked.input.passages));
      }
      seqs = rest;
      return asked;
    } catch (const failure& cause) {
      if (cause.problem().code != error_code::too_large || max_tokens < least_tokens) {
        throw;
      }
    }
  }
}

} // namespace memactor::detail
