#pragma once

#include "core/prompt/additions.hpp"
#include "core/prompt/calibration.hpp"
#include "core/prompt/prompt_cache.hpp"

namespace memactor::detail {

/// What `sync` knows beyond a `context` request.
struct turn_details {
  std::optional<provider_report> report{};
  /// The list as it was sent, with its cache marks.
  const new_messages* given = nullptr;
  /// The message whose header outlines this prompt, or 0.
  seq_t prompted_turn = 0;
  /// Whether `prompts` has to list it.
  bool is_listed = false;
  /// What the tools cost, if that has been counted already.
  std::optional<std::uint64_t> request_tokens{};
};

struct assembled_prompt {
  context_reply reply;
  /// To be stored, unless the prompt follows from what is. The reply then has no `prompt_id` yet.
  std::optional<prompt_record> to_record;
  /// What the compressor has to work with.
  std::uint64_t room = 0;
  /// If not 0, the turns before this one need a summary.
  seq_t fold_before = 0;
  bool has_stopgaps = false;
};

/// A session's prompt for one agent. It never exceeds the budget, and never waits for a summary.
assembled_prompt assemble_prompt(const reader& session, const addition_sources& additions,
                                 prompt_cache& cache, const context_request& request,
                                 const turn_details& details);

} // namespace memactor::detail
