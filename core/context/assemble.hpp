#pragma once

#include "core/context/additions.hpp"
#include "core/context/handover_cache.hpp"

namespace memactor::detail {

/// What a provider counted for the previous prompt, and the turns that were stored after it.
struct provider_report {
  std::uint64_t tokens = 0;
  seq_t first_new = 0;
};

struct assembled_prompt {
  context_reply reply;
  /// To be stored, unless the prompt follows from the last memo.
  std::optional<prompt_memo> memo;
  /// What the compressor has to work with.
  std::uint64_t room = 0;
  /// If not 0, the turns before this one need a summary.
  seq_t fold_before = 0;
  bool has_stopgaps = false;
};

/// A session's prompt for one agent. It never exceeds the budget, and never waits for a summary.
assembled_prompt assemble_prompt(const reader& session, const addition_sources& additions,
                                 handover_cache& handovers, const context_request& request,
                                 const std::optional<provider_report>& report);

} // namespace memactor::detail
