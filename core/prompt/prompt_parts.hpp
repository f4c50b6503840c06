#pragma once

// The parts that prompts are made of, with or without a session.

#include "core/formats/rules.hpp"
#include "core/formats/validity.hpp"
#include "core/read/reader.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

inline context_policy policy_of(const prompt_options& options, const config& settings) {
  return options.policy.value_or(settings.compaction.policy);
}
inline bool folds(context_policy policy) {
  return policy == context_policy::dag || policy == context_policy::sawtooth;
}

/// Wraps a block that the runtime adds, so that `sync` knows it when it comes back.
std::string own_block(const reader& bank, std::string_view tag, std::string_view body);

/// The current facts about the subjects.
std::vector<seq_t> facts_about(const reader& bank, std::span<const std::string> subjects);
/// The best matches, best first.
std::vector<seq_t> recalled_for(const reader& bank, const std::string& query, std::uint64_t count);

/// Adds text at a message's end.
void append_text(message& parsed, const std::string& text);

/// A turn as a message: a note gets its label, and a placeholder says what it stands for.
std::optional<message> turn_message(const reader& bank, seq_t seq);

/// A system prompt that is given for one call. Nothing for an empty one.
std::vector<message> given_system(message_format format, const boost::json::value& system);

/// Puts system messages where the format wants them. They must come before any other.
void place_system(message_format format, std::span<const message> system,
                  boost::json::array& messages, std::optional<boost::json::value>& apart);

[[noreturn]] void over_budget(std::string_view what, std::uint64_t tokens, std::uint64_t budget);

/// Puts the text of `earlier` in front of what `later` holds.
void join_messages(const sourced_message& earlier, sourced_message& later);

} // namespace memactor::detail
