#pragma once

#include "core/base/ascii.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace memactor::detail {

bool is_all_ascii(std::string_view text);

/// Where the first byte that is not valid UTF-8 stands.
std::optional<std::size_t> invalid_utf8_at(std::string_view text);

/// Decodes the code point at `at` and moves past it. A bad byte gives U+FFFD.
char32_t next_code_point(std::string_view text, std::size_t& at);
void append_code_point(std::string& text, char32_t code_point);
std::string with_bad_bytes_replaced(std::string_view text);

/// The start of the character that holds byte `at`.
std::size_t character_start(std::string_view text, std::size_t at);

/// The first whole characters that fit in `max_bytes`.
inline std::string_view prefix_of(std::string_view text, std::size_t max_bytes) {
  return text.substr(0, character_start(text, max_bytes));
}

/// The last whole characters that fit in `max_bytes`.
std::string_view suffix_of(std::string_view text, std::size_t max_bytes);

/// The text on one line, with each run of blanks as one space. If that has more than `max_bytes`,
/// it ends in an ellipsis.
std::string one_line(std::string_view text, std::size_t max_bytes);

/// Unicode's composed form, NFC.
std::string composed(std::string_view text);

/// The same, and with its case folded.
std::string caseless(std::string_view text);

/// The text, and its composed and decomposed forms where they differ from it.
std::vector<std::string> spellings_of(std::string_view text);

inline bool is_http_url(std::string_view text) {
  return text.starts_with("http://") || text.starts_with("https://");
}
inline bool fits_a_header(std::string_view text) {
  return text.find_first_of(std::string_view("\r\n\0", 3)) == std::string_view::npos;
}

/// A caller's text, made short and valid enough for an error message.
std::string quoted(std::string_view text);

} // namespace memactor::detail
