#include "core/summary/model_input.hpp"

#include "core/summary/plan.hpp"

namespace memactor::detail {

model_input take_input(const reader& bank, std::span<const seq_t>& seqs) {
  const auto& settings = bank.settings();
  model_input input;
  for (std::uint64_t tokens = 0; !seqs.empty() && tokens < settings.compaction.leaf_tokens;
       seqs = seqs.subspan(1)) {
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

} // namespace memactor::detail
