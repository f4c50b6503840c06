#pragma once

// Most prompts are an earlier one plus the turns stored since. A few numbers then say all the rest,
// and those are known before the turns are committed. So `sync` puts them in its last message's
// header, and needs no commit of its own to make the prompt replayable.

#include "core/formats/cache_marks.hpp"
#include "core/ledger/record.hpp"

namespace memactor::detail {

/// The cache marks of one message.
struct marked_message {
  /// These numbers are stored.
  enum class place : std::uint8_t { system, from_start, from_end };

  place counted = place::system;
  std::uint32_t index = 0;
  std::vector<cache_mark_place> marks{};

  bool operator==(const marked_message&) const = default;
};

/// It holds no text, and so may outlive erasure.
struct prompt_outline {
  message_format format = message_format::openai;
  std::uint64_t budget = 0;
  /// The prompt record that it goes on from, or 0.
  seq_t base = 0;
  /// Of the request's frame, its tools and its system prompt.
  std::uint64_t fixed_tokens = 0;
  /// The stored system prompt.
  std::vector<seq_t> system{};
  /// The call brought a system prompt of its own, which is not stored.
  bool has_own_system = false;
  std::vector<marked_message> marks{};
};

void write_prompt_outline(byte_writer& out, const prompt_outline& outline);
prompt_outline read_prompt_outline(byte_reader& in);

/// The marks of a client's list or of a prompt. Leading system messages are counted from the start
/// and turns from the end, since a prompt lacks what is between them.
std::vector<marked_message> marks_in(message_format format, const boost::json::array& messages,
                                     const std::optional<boost::json::value>& system);

/// Gives a prompt these marks. Its turns lose all others.
void restore_marks(message_format format, std::span<const marked_message> marks,
                   boost::json::array& messages, std::optional<boost::json::value>& system);

} // namespace memactor::detail
