#include "core/read/text_pattern.hpp"

#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "core/search/document.hpp"
#include "core/write/messages.hpp"

#include "core/base/pacing.hpp"
#include <chrono>
#include <re2/re2.h>

namespace memactor::detail {
namespace {

constexpr std::size_t max_pattern_bytes = 16U << 10U;
constexpr std::size_t snippet_margin_bytes = 60;
constexpr std::size_t max_shown_match_bytes = 200;

/// RE2 cannot be interrupted, and at worst takes a step for each instruction at each byte.
constexpr std::size_t max_steps_between_pauses = 16U << 20U;
constexpr std::chrono::milliseconds max_time_between_pauses(250);

bool may_match_any_length(const RE2& pattern) {
  const auto& source = pattern.pattern();
  return !pattern.options().literal() && (source.find_first_of("*+") != std::string::npos ||
                                          source.find(",}") != std::string::npos);
}

/// Searches a long text in overlapping windows, with a pause between them. Only a match that is
/// longer than the pattern's program can cross them, and only that needs a pass over the whole.
bool find_paced(const RE2& pattern, std::string_view text, re2::StringPiece& found) {
  const auto matches = [&](std::size_t from, std::size_t to) {
    return pattern.Match(text, from, std::min(to, text.size()), RE2::UNANCHORED, &found, 1);
  };
  const auto overlap = static_cast<std::size_t>(pattern.ProgramSize());
  const auto stride = std::max(max_steps_between_pauses / overlap, overlap);
  if (text.size() <= stride) {
    return matches(0, text.size());
  }
  std::chrono::steady_clock::duration taken{};
  for (std::size_t start = 0; start < text.size(); start += stride) {
    pace_work();
    const auto began = std::chrono::steady_clock::now();
    if (matches(start, start + stride + overlap)) {
      return true;
    }
    taken += std::chrono::steady_clock::now() - began;
  }
  if (!may_match_any_length(pattern)) {
    return false;
  }
  if (taken > max_time_between_pauses) {
    fail(error_code::too_large,
         "{} is too slow for an item of {} bytes; shorten it, or put a bound such as {{0,80}} in "
         "place of each * and +",
         field_name{"pattern"}, text.size());
  }
  return matches(0, text.size());
}

std::optional<std::string> find_snippet(const RE2& pattern, std::string_view text) {
  re2::StringPiece found;
  if (!find_paced(pattern, text, found)) {
    return std::nullopt;
  }
  const auto at = static_cast<std::size_t>(found.data() - text.data());
  const auto start = character_start(text, at - std::min(at, snippet_margin_bytes));
  const auto end = character_start(text, at + std::min(found.size(), max_shown_match_bytes) +
                                             snippet_margin_bytes);
  return fmt::format("{}{}{}", start > 0 ? "…" : "", text.substr(start, end - start),
                     end < text.size() ? "…" : "");
}

/// A tool's arguments and results are often JSON within text, with their accents written as
/// `\u00e9`.
std::string without_unicode_escapes(std::string_view text) {
  static const RE2 escapes(R"((?:\\+u[0-9a-fA-F]{4})+)");
  static const RE2 backslashes(R"(\\+)");
  std::string plain;
  for (re2::StringPiece run; escapes.Match(text, 0, text.size(), RE2::UNANCHORED, &run, 1);) {
    const auto start = static_cast<std::size_t>(run.data() - text.data());
    auto literal = fmt::format("\"{}\"", std::string_view(run.data(), run.size()));
    RE2::GlobalReplace(&literal, backslashes, R"(\\)");
    const auto letters = parse_json(literal);
    plain += text.substr(0, start);
    plain += letters ? std::string_view(letters->as_string()) : " ";
    text.remove_prefix(start + run.size());
  }
  return plain += text;
}

/// A message's text leaves its thinking out, so that summaries and recall never pass it on.
std::string thinking_of(const bank_state& state, const record& full) {
  std::string text;
  for (const auto& each : parse_stored(state, full).parts) {
    if (each.kind == part_kind::reasoning) {
      text += text.empty() ? "" : "\n";
      text += each.text;
    }
  }
  return text;
}

} // namespace

text_pattern::text_pattern(const std::string& pattern, options how) {
  if (pattern.empty()) {
    invalid("{} must not be empty", field_name{"pattern"});
  }
  if (pattern.size() > max_pattern_bytes) {
    fail(error_code::too_large, "{} holds {} bytes; the limit is {}", field_name{"pattern"},
         pattern.size(), max_pattern_bytes);
  }
  RE2::Options syntax(RE2::Quiet);
  syntax.set_literal(!how.is_regex);
  syntax.set_case_sensitive(how.is_case_sensitive);
  as_given_ = std::make_shared<RE2>(pattern, syntax);
  if (!as_given_->ok()) {
    invalid("{} is not a valid RE2 expression: {}", field_name{"pattern"},
            quoted(as_given_->error()));
  }
  if (how.is_regex || !is_all_ascii(pattern)) {
    composed_ = std::make_shared<RE2>(composed(pattern), syntax);
  }
}

std::optional<std::string> text_pattern::snippet_in(std::string_view text) const {
  const auto find_in = [&](std::string_view form) {
    auto snippet = find_snippet(*as_given_, form);
    if (!snippet && composed_ && composed_->ok() && !is_all_ascii(form)) {
      return find_snippet(*composed_, composed(form));
    }
    return snippet;
  };
  auto snippet = find_in(text);
  return snippet || text.find("\\u") == std::string_view::npos
             ? snippet
             : find_in(without_unicode_escapes(text));
}

std::optional<std::string> text_pattern::snippet_in(const bank_state& state,
                                                    const record& item) const {
  const auto& body = item.body.value();
  auto snippet = snippet_in(body.text);
  // An object's text escapes its values, which a literal pattern does not.
  if (!snippet && body.text_is_object) {
    snippet = snippet_in(searchable_text(body));
  }
  if (!snippet && message_traits::of(state.at(item.head.seq)).reasons) {
    snippet = snippet_in(thinking_of(state, item));
  }
  return snippet;
}

} // namespace memactor::detail
