#pragma once

// Why a prompt lacks what it lacks.

#include "core/prompt/prompt_record.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

inline constexpr std::size_t max_omissions_listed = 10'000;

/// The runs of turns that only the reader's filter hides, for `replay_notes::filtered`.
std::vector<seq_t> filtered_turns(const reader& session);

/// The session's turns up to `through` that the prompt does not show, then the additions that did
/// not fit. `then` is when it was made. It names only what the caller is cleared for in `bank` or
/// in `others`.
std::vector<omission> explain_omissions(const reader& bank, std::span<const reader> others,
                                        seq_t session, const prompt_record& prompt, seq_t through,
                                        timestamp then);

} // namespace memactor::detail
