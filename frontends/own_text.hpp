// What memactor itself gave to a coding agent, which must not be stored again as news.
#pragma once

#include <string>

namespace memactor::frontend {

inline constexpr std::string_view own_text_tag = "memactor-memory";

/// What an imported log keeps of a reply of one of memactor's tools.
inline constexpr std::string_view own_reply_text = "[a reply from memory]";
inline constexpr std::string_view own_reply_notice =
    "replies of memactor's own tools were left out";

/// The text without the blocks that a hook added.
std::string without_own_text(std::string text);

/// Whether a client's name for a tool is that of one of memactor's.
bool is_own_tool(std::string_view name);

} // namespace memactor::frontend
