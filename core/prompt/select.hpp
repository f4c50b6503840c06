#pragma once

// Deciding what goes into a session's prompt.

#include "core/prompt/blocks.hpp"
#include "core/prompt/prompt_cache.hpp"
#include "core/summary/plan.hpp"

namespace memactor::detail {

/// What one prompt is selected from.
struct selection_input {
  const reader& session;
  const block_maker& maker;
  const context_request& request;
  prompt_cache& cache;
  /// The tokens of the system prompt and the tools.
  std::uint64_t fixed = 0;
  seq_t anchor = 0;
};

struct selection {
  /// In the prompt's order.
  std::vector<prompt_block> blocks;
  std::vector<seq_t> summaries;
  std::uint64_t omitted = 0;
  /// The budget, less the system prompt, tools and pinned items.
  std::uint64_t room = 0;
  bool compaction_due = false;
  /// If not 0, the prompt has left out turns before this one that no summary covers yet.
  seq_t fold_before = 0;

  std::uint64_t tokens() const;
};

/// Each takes all that `cut` leaves. If that does not fit, it moves the cut.
/// The first is for `dag` and `sawtooth`, and the second for the policies that do not fold.
selection select_by_folding(const selection_input& input, prompt_cut& cut);
selection select_by_dropping(const selection_input& input, prompt_cut& cut);

/// The sizes that are left beside the pinned units. Fails with `too_large` if those do not fit.
prompt_limits limits_beside_pinned(const selection_input& input, const unit_list& listed,
                                   prompt_cut& cut);

/// The newest user turn and the newest unit, with the limits under which they fit.
struct newest_turns {
  std::set<seq_t> firsts;
  unit_limits limits;
  std::uint64_t tokens = 0;
};

/// Previews their results until they fit in `wanted`, and whatever else it takes to fit in `room`.
/// Fails with `too_large` if the newest user turn cannot be made to fit.
newest_turns fit_newest_turns(const selection_input& input, const unit_list& listed,
                              const prompt_limits& limits, std::uint64_t wanted,
                              std::uint64_t room);

std::string omission_note(const reader& session, std::uint64_t count);

} // namespace memactor::detail
