#pragma once

// Text as ASCII bytes. Header-only, so the front ends may include it.

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace memactor::detail {

inline bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
inline bool is_lower(char32_t c) { return c >= 'a' && c <= 'z'; }
inline bool is_upper(char32_t c) { return c >= 'A' && c <= 'Z'; }
inline bool is_letter(char32_t c) { return is_lower(c) || is_upper(c); }
inline bool is_alnum(char32_t c) { return is_letter(c) || is_digit(c); }
inline bool is_blank(char32_t c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

inline std::string_view trimmed(std::string_view text, std::string_view blanks = " \t\n\v\f\r") {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

inline std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (auto& c : lower) {
    c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

/// A list's elements, trimmed, without the empty ones.
inline std::vector<std::string> split_list(std::string_view text, char between) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find(between, start), text.size());
    if (const auto part = trimmed(text.substr(start, end - start)); !part.empty()) {
      parts.emplace_back(part);
    }
    start = end + 1;
  }
  return parts;
}

} // namespace memactor::detail
