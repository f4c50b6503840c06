#pragma once

#include "core/context/memo.hpp"

#include <memactor/conversation.hpp>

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
  bool has_stopgaps = false;
};

/// A session's prompt: the system prompt, summaries, then the fresh tail. It never exceeds the
/// budget and never waits. `session` reads the session; `bank` has its other filters alone.
assembled_prompt assemble_prompt(const reader& session, const reader& bank,
                                 const context_request& request,
                                 const std::optional<provider_report>& report);

} // namespace memactor::detail
