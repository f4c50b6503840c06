#pragma once

// Deciding which facts and recalled items join the newest user turn.

#include "core/prompt/select.hpp"

namespace memactor::detail {

/// The prompt that they are to join.
struct prompt_so_far {
  const selection_input& input;
  const selection& chosen;
  /// The records that its system prompt shows.
  std::span<const seq_t> in_system;
  /// The record of the prompt before it.
  const prompt_record& last;
};

/// Brings `made.additions` up to date, and notes what did not fit. True if that changed them.
bool renew_additions(const prompt_so_far& prompt, const addition_sources& sources,
                     prompt_record& made, std::vector<std::string>& warnings);

} // namespace memactor::detail
