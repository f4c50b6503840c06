#pragma once

// Correcting the estimate by what a provider counted.

#include "core/prompt/select.hpp"

namespace memactor::detail {

/// What a provider counted for the previous prompt, and the turns that were stored after it.
struct provider_report {
  std::uint64_t tokens = 0;
  seq_t first_new = 0;
};

/// The correction from now on. `last` is the agent's newest prompt record.
token_correction correction_after(const selection_input& input, const prompt_record& last,
                                  const provider_report& report);

/// The most credit that a prompt of these blocks may have: the share that is left of the prompt
/// which earned it.
std::uint64_t credit_left(const selection_input& input, const selection& chosen,
                          const token_correction& correction);

} // namespace memactor::detail
