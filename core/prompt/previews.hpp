#pragma once

// Shortening a message's parts so that each still leads back to its whole text.

#include "core/formats/validity.hpp"

namespace memactor::detail {

/// Stands for an image or a file of that item.
std::string attachment_notice(std::string_view id);

/// Replaces each part of this kind that is above `max_tokens` with its two ends and the item's id.
void preview_parts(message& parsed, part_kind kind, std::uint64_t max_tokens, std::string_view id,
                   const token_counter& counter);

/// Cuts a unit's long results to how they ended, and its long arguments to their start.
void mask_unit(std::span<sourced_message> unit, bank_id bank);

} // namespace memactor::detail
