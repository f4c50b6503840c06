#pragma once

// Naming the prompts that were given, and finding them again.

#include "core/prompt/prompt_record.hpp"

#include <memactor/debugging.hpp>

namespace memactor::detail {

/// A prompt as a record would have it, whether or not one was written.
struct past_prompt {
  seq_t session = 0;
  /// Its `replay` is set.
  prompt_record record;

  const replay_notes& notes() const { return record.replay.value(); }
  std::uint64_t tokens() const { return record.cut.correction.as_counted(record.estimate); }
};

/// The id of a prompt record's prompt, or of that which a message's header outlines.
std::string stored_prompt_id(bank_id bank, seq_t seq);
/// The id of a prompt that nothing stored stands for. It holds the outline itself.
std::string unstored_prompt_id(bank_id bank, seq_t session, seq_t through,
                               const prompt_outline& outline);

prompt_outline outline_in(const header& head);

/// The prompt that is `base` plus the session's messages up to `through`. Without a base, pass an
/// empty record. Nothing if the base cannot be replayed.
std::optional<prompt_record> continue_prompt(const reader& bank, seq_t session, prompt_record base,
                                             prompt_outline outline, seq_t through);

/// Fails with `not_found`.
past_prompt find_prompt(const reader& bank, std::string_view prompt_id);

/// The newest prompt of the reader's session that `prompts` lists for `agent`, or 0.
seq_t newest_listed_prompt(const reader& session, const std::optional<std::string>& agent);

prompts_reply list_prompts(const reader& session, const prompts_request& request);

/// The records that a slot's text was made from, in the order that its recipe takes them.
std::vector<record_address> sources_of_slot(bank_id bank, const prompt_record& recorded,
                                            const prompt_slot& slot);
/// The same for a system prompt that facts have joined.
std::vector<record_address> sources_of_system(bank_id bank, const replay_notes& notes);

} // namespace memactor::detail
