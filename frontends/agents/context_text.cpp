#include "frontends/agents/context_text.hpp"

#include "frontends/own_text.hpp"
#include "frontends/support.hpp"
#include <re2/re2.h>

namespace memactor::frontend {

std::string excerpt_of(std::string_view text, std::size_t max_bytes) {
  static const RE2 blanks(R"([\s\p{Cc}\p{Zl}\p{Zp}]+)");
  static const RE2 closing(R"((?i)<(\s*/|\s*memactor|\s*system))");
  text = trimmed(text);
  std::string line(text.substr(0, character_start(text, max_bytes)));
  RE2::GlobalReplace(&line, blanks, " ");
  RE2::GlobalReplace(&line, closing, R"(&lt;\1)");
  return text.size() > max_bytes ? line + "…" : line;
}

std::string origin_of(const item& said) {
  constexpr std::size_t max_name_bytes = 60;
  auto speaker = said.message ? text_in(*said.message, "role") : said.source;
  speaker = speaker.empty() || speaker == "unknown" ? to_string(said.kind) : speaker;
  if (said.author) {
    speaker += " via " + *said.author;
  }
  return fmt::format("{}, {}{}", format_time(said.time).substr(0, 10),
                     excerpt_of(speaker, max_name_bytes),
                     said.trust == trust_level::external ? ", unverified" : "");
}

std::string context_block(const std::string& lines) {
  // Codex moves more than 2,500 tokens to a file, and Claude Code more than 10,000 characters.
  constexpr std::size_t max_bytes = 6000;
  const auto kept =
      lines.size() > max_bytes ? lines.substr(0, lines.rfind('\n', max_bytes) + 1) : lines;
  return fmt::format("<{0}>\n{1}</{0}>", own_text_tag, kept);
}

} // namespace memactor::frontend
