#pragma once

// Making a run of messages into one that its provider accepts.

#include "core/formats/shared_message.hpp"

namespace memactor::detail {

/// A message as it leaves.
struct wire_message {
  wire_form_ptr form;
  seq_list sources;
  /// Whether it is its one source, exactly as that was stored.
  bool verbatim = false;
};

inline constexpr std::string_view missing_result_text =
    "[memactor: this call has no result to show]";

/// Takes one unit: a model's turn and the results that follow it. Each call gets exactly one
/// result, a placeholder if need be, and a result without a call becomes text. Pairs that may reach
/// into other units are left to `settle_distant_pairs`; the result is the most tokens that it may
/// add.
std::uint64_t pair_calls(message_format format, std::vector<sourced_message>& unit);

/// Takes a whole prompt, and mends the pairs of which it holds only one half.
void settle_distant_pairs(message_format format, std::vector<shared_message>& messages);

/// Gives each call an id that the format accepts. With `only_converted`, its own stay as they are.
void settle_call_ids(message_format format, std::span<shared_message> messages,
                     bool only_converted);

/// Renders, and joins the neighbours that the format wants joined.
std::vector<wire_message> to_wire(message_format format, std::span<const shared_message> messages);

} // namespace memactor::detail
