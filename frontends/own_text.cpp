#include "frontends/own_text.hpp"

#include "frontends/support.hpp"
#include <re2/re2.h>

namespace memactor::frontend {

std::string without_own_text(std::string text) {
  static const RE2 block(fmt::format(R"((?s)\s*<{0}>(?:.*?</{0}>|\n.*))", own_text_tag));
  return RE2::GlobalReplace(&text, block, "") > 0 ? std::string(trimmed(text)) : text;
}

bool is_own_tool(std::string_view name) {
  static const RE2 prefix(R"(^(?:mcp_+)?memactor[_.])");
  return RE2::PartialMatch(re2::StringPiece(name.data(), name.size()), prefix);
}

} // namespace memactor::frontend
