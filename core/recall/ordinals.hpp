#pragma once

// English words for a conversation's place among others.

#include <optional>
#include <string>

namespace memactor::detail {

/// Finds "our second chat" (2), "last time" (-1) or "three sessions ago" (-3), and blanks it.
std::optional<int> take_conversation_place(std::string& question);

} // namespace memactor::detail
