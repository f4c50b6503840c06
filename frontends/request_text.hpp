#pragma once

#include <memactor/json.hpp>

#include <fmt/core.h>

namespace memactor::frontend {

/// A parsed value takes tens of bytes where its text may take two, so a limit on bytes alone would
/// let one request fill gigabytes.
inline constexpr std::size_t max_request_values = 4'000'000;

/// Counts keys and values by what stands before each, without building them.
inline bool has_too_many_values(std::string_view text) {
  std::size_t values = 1;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && values <= max_request_values; ++at) {
    const char letter = text[at];
    if (in_string && letter == '\\') {
      ++at;
    } else if (letter == '"') {
      in_string = !in_string;
    } else if (!in_string && (letter == ',' || letter == ':' || letter == '[' || letter == '{')) {
      ++values;
    }
  }
  return values > max_request_values;
}

inline result<boost::json::value> parse_request(std::string_view text) {
  if (text.size() > max_request_values && has_too_many_values(text)) {
    return error{error_code::too_large,
                 fmt::format("the request holds more than {} JSON keys and values; send less at a "
                             "time",
                             max_request_values)};
  }
  return parse_json(text);
}

} // namespace memactor::frontend
