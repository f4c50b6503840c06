#pragma once

#include "core/read/reader.hpp"
#include "core/summary/prompts.hpp"

namespace memactor::detail {

/// The sources for one call of a model.
struct model_input {
  std::vector<seq_t> seqs;
  std::vector<passage> passages;
};

struct answered_input {
  model_input input;
  /// Empty if there was nothing to ask about.
  model_answer answer;
};

/// Asks about as many from the front of `seqs` as the model takes, of those that the reader may see
/// and a provider may too, and removes them. With `asks_anyway`, it asks even if there are none.
answered_input ask_about(const reader& bank, std::span<const seq_t>& seqs, bool asks_anyway,
                         const std::function<model_prompt(std::span<const passage>)>& prompt_for,
                         const model_call& model);

} // namespace memactor::detail
