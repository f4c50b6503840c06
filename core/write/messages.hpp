#pragma once

#include "core/formats/message.hpp"
#include "core/write/items.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

/// What a message's header says of it, in `version`. It outlives erasure, so that an erased place
/// can still be told apart from its neighbours.
struct message_traits {
  message_format format = message_format::openai;
  message_role role = message_role::user;
  /// It is the session's system prompt, or a part of it, and not a turn.
  bool preamble = false;
  bool reasons = false;
  /// It holds the user's words beside its tool results.
  bool also_speaks = false;

  std::uint32_t packed() const {
    return 1U | static_cast<unsigned>(format) << 1U | static_cast<unsigned>(role) << 4U |
           (preamble ? 1U << 6U : 0) | (reasons ? 1U << 7U : 0) | (also_speaks ? 1U << 8U : 0);
  }
  /// A note counts as a user's turn.
  static message_traits of(const entry& turn) {
    return unpack(turn.type == record_type::message ? turn.extra().version : 0);
  }
  static message_traits unpack(std::uint32_t bits) {
    return {static_cast<message_format>(bits >> 1U & 7U),
            static_cast<message_role>(bits >> 4U & 3U), (bits >> 6U & 1U) != 0,
            (bits >> 7U & 1U) != 0, (bits >> 8U & 1U) != 0};
  }
};

item_draft draft_message(const message& parsed, const item_attributes& with, bool preamble,
                         const config& settings);

/// The message with other text, or with another result if it has one. Its calls and attachments
/// stay.
message with_text(message parsed, const std::string& text);

message parse_stored(const bank_state& state, const record& full);

/// Parses one of a caller's list, naming it if it is at fault.
message parse_given(message_format format, const boost::json::array& given, std::size_t index);

} // namespace memactor::detail
