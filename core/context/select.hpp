#pragma once

#include "core/context/blocks.hpp"

#include <map>

namespace memactor::detail {

/// What goes into a session's prompt, by index into its outline.
struct selection {
  std::map<std::size_t, prompt_block> summaries;
  std::map<std::size_t, prompt_block> units;
  std::uint64_t tokens = 0;
  /// The budget, less the system prompt, tools and pinned items.
  std::uint64_t room = 0;
  bool past_threshold = false;
};

/// Takes all that `cut` leaves. If that does not fit beside the `fixed` tokens, it moves the cut.
selection select_blocks(const reader& session, const block_maker& maker,
                        const session_outline& outline, const context_request& request,
                        std::uint64_t fixed, prompt_cut& cut);

std::string omission_note(const reader& session, std::uint64_t count);

} // namespace memactor::detail
