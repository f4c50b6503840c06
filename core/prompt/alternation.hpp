#pragma once

// Many chat templates demand that the user and the model take turns. A cut must not break that in a
// history that kept to it.

#include "core/prompt/blocks.hpp"

namespace memactor::detail {

/// Each stands between two messages of the other role that a cut has brought together.
inline constexpr std::string_view left_out_reply = "[Earlier replies are not shown.]";
inline constexpr std::string_view left_out_question = "[Earlier messages are not shown.]";

/// What a folded prompt should keep free for those.
std::uint64_t room_for_alternation(const block_maker& maker, message_format format);

/// Joins the summaries into one message, and the user's earlier words into another. Where two of
/// one role still meet across a gap, it puts a short message between them if `spare` tokens allow,
/// and otherwise joins them.
void restore_alternation(const reader& session, const block_maker& maker, message_format format,
                         std::uint64_t spare, std::vector<prompt_block>& blocks);

} // namespace memactor::detail
