#pragma once

#include "core/prompt/select.hpp"

namespace memactor::detail {

/// What a cut should bring the prompt down to.
struct cut_aim {
  std::uint64_t target = 0;
  /// It may stop at this size instead, if that spares the prose or a stored summary.
  std::uint64_t tolerated = 0;
  /// Whether it may go a little further still, to meet the stored summaries.
  bool reaches_back = false;
};

/// Opens the user's messages that stand without their replies.
std::string lifted_words_note(const reader& session);

/// Chooses anew what is folded, masked and kept. Things are given up in this order: the bodies of
/// old results and arguments, old prose and calls, and last the user's own words.
void make_cut(const selection_input& input, const prompt_limits& limits, const cut_aim& aim,
              prompt_cut& cut);

} // namespace memactor::detail
