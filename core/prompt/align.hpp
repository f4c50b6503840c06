#pragma once

// Working out which of a caller's messages are new.

#include "core/prompt/prompt_outline.hpp"
#include "core/read/reader.hpp"
#include "core/write/messages.hpp"

namespace memactor::detail {

class prompt_cache;

/// What to write for one `sync` or `add_messages`. It holds only while the session is unchanged.
struct session_update {
  bank_id bank = 0;
  seq_t session = 0;
  seq_t changed_at = 0;
  /// The old branch, and a system prompt that is replaced.
  std::vector<seq_t> superseded{};
  std::vector<item_draft> drafts{};
  list_reading reading = list_reading::appended;
  std::size_t known = 0;
  std::vector<std::string> warnings{};
  /// For the last message's header. Its `system` and `fixed_tokens` lack the drafts' part.
  std::optional<prompt_outline> prompt{};
};

/// How much of a list is to be taken as already stored.
enum class alignment : std::uint8_t { none, own_blocks, automatic, whole };

/// The reader's filter must name the session and nothing else.
session_update plan_update(const reader& bank, message_format format, const new_messages& given,
                           const std::vector<std::string>& tags, alignment mode,
                           const std::optional<std::string>& agent, prompt_cache& cache);

/// The outline of the prompt that will follow the update, if all goes plainly. `request_tokens` are
/// those of the request's frame and tools.
prompt_outline outline_next_prompt(const reader& bank, const session_update& update,
                                   const context_request& request, const new_messages& given,
                                   std::uint64_t request_tokens);

/// False, with nothing written, if the session has changed in a way that matters to the update.
bool accept_update(transaction& writing, const std::string& session, const session_update& update,
                   alignment mode);

} // namespace memactor::detail
