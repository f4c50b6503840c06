#pragma once

// What a model reads when it has called a tool: one line for each item, with its id, date, trust
// and speaker. No reply is over its cap, and each says what it left out.

#include "core/recall/recall.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

struct tool_text {
  std::string text;
  /// The items that it shows.
  std::vector<std::string> ids{};
};

tool_text recall_text(const reader& bank, const recall_request& request,
                      const search_function& search, std::uint64_t max_tokens);
tool_text grep_text(const reader& bank, const grep_request& request, std::uint64_t max_tokens);
tool_text expand_text(const reader& bank, const expand_request& request, std::uint64_t max_tokens);
tool_text describe_text(const reader& bank, const describe_request& request,
                        std::uint64_t max_tokens);
tool_text facts_text(const reader& bank, const facts_request& request, std::uint64_t max_tokens);
tool_text subjects_text(const reader& bank, const subjects_request& request,
                        std::uint64_t max_tokens);

} // namespace memactor::detail
