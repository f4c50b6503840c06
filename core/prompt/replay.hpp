#pragma once

#include "core/prompt/past_prompts.hpp"

namespace memactor::detail {

/// The other banks that the prompt recalled from.
std::vector<bank_id> banks_recalled_by(const reader& bank, std::string_view prompt_id);

/// `others` are those of them that the caller may read.
replay_prompt_reply replay_prompt(const reader& bank, std::span<const reader> others,
                                  const replay_prompt_request& request);

} // namespace memactor::detail
