// The text that a hook gives to the model. It is worded as facts, since clients distrust orders.
#pragma once

#include <memactor/item.hpp>

namespace memactor::frontend {

/// On one line, cut to about so many bytes, and unable to close the block that it stands in.
std::string excerpt_of(std::string_view text, std::size_t max_bytes);

/// The day, and who said it, with its trust if that is low: `2025-03-01, user`.
std::string origin_of(const item& said);

/// The lines within memactor's tag, and within what every client shows whole.
std::string context_block(const std::string& lines);

} // namespace memactor::frontend
