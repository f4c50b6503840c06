#include "core/formats/wrappers.hpp"

#include "core/base/text.hpp"
#include "core/formats/message.hpp"
#include "core/ledger/record.hpp"

#include <memactor/json.hpp>

#include <fmt/core.h>
#include <re2/re2.h>

namespace memactor::detail {

std::string wrap(std::string_view tag, std::string_view attributes, std::string_view body) {
  return fmt::format("<{0}{1}{2}>\n{3}\n</{0}>", tag, attributes.empty() ? "" : " ", attributes,
                     body);
}

std::string escape(std::string_view text) {
  static const RE2 tag(R"((?i)<(\s*/?\s*(?:memory|summary|facts|preview|omitted|transcript)\b))");
  static const RE2 label(R"((?i)([\n\r][ \t]*)(\[\s*(?:external|inferred|user|verified)\s*[,\]]))");
  std::string escaped(text);
  RE2::GlobalReplace(&escaped, tag, R"(&lt;\1)");
  RE2::GlobalReplace(&escaped, label, R"(\1\\\2)");
  return escaped;
}

std::string wrapped_summary(std::string_view id, trust_level trust, std::string_view text) {
  return wrap("summary", fmt::format(R"(id="{}" trust="{}")", id, to_string(trust)), escape(text));
}

std::string label_of(const item& shown, bool dated) {
  constexpr std::size_t max_speaker_bytes = 80;
  auto speaker = one_line(shown.source, max_speaker_bytes);
  if (shown.message && shown.format) {
    speaker = to_string(parse_message(*shown.format, *shown.message).role);
  }
  std::ranges::replace_if(
      speaker, [](char c) { return c == '[' || c == ']' || c == '<' || c == '>'; }, ' ');
  std::string label(to_string(shown.trust));
  if (speaker != unknown_source && speaker != label) {
    label += ", " + speaker;
  }
  if (dated) {
    label += ", " + format_time(shown.time).substr(0, std::size("YYYY-MM-DD") - 1);
  }
  return label;
}

std::string labelled(const item& shown, std::string_view text, bool dated) {
  if (shown.redaction_text) {
    return fmt::format("[{} {} {}] {}", to_string(shown.sensitivity), to_string(shown.kind),
                       shown.id, escape(*shown.redaction_text));
  }
  return fmt::format("[{}] {}", label_of(shown, dated), escape(text));
}

} // namespace memactor::detail
