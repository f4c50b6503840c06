#pragma once

// What a provider limits in a request, apart from its tokens.

#include "core/prompt/blocks.hpp"

namespace memactor::detail {

/// 0 if the blocks keep to the limits on images and bytes. Otherwise the turn before which
/// attachments must go: far enough on that the prompt can then grow for a while.
seq_t attachments_must_start_at(message_format format, std::span<const prompt_block> blocks);

/// Fails with `too_large` unless the blocks keep to those limits.
void require_within_limits(message_format format, std::span<const prompt_block> blocks);

/// Gives the prompt the cache marks of this request, and no others. `given` is what `sync` was
/// sent. Without it, the marks are those of the newest write. `turns` goes with the last of the
/// messages.
void place_cache_marks(const reader& session, const context_request& request,
                       const new_messages* given, std::span<const wire_message> turns,
                       context_reply& reply);

} // namespace memactor::detail
