#pragma once

// The front ends see only the library's public API, as any other user does. So the few text helpers
// here have namesakes in `core`, which they may not include.

#include <memactor/item.hpp>
#include <memactor/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace memactor::frontend {

/// Carries an error up to where the user is answered.
class refusal : public std::runtime_error {
public:
  explicit refusal(const error& cause) : std::runtime_error(cause.message), code_(cause.code) {}
  error cause() const { return {code_, what()}; }

private:
  error_code code_;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw refusal({error_code::invalid_argument, fmt::format(format, std::forward<Args>(args)...)});
}

/// The system clock counts nanoseconds, which overflow when compared with a time after 2262.
inline timestamp system_time() {
  return std::chrono::floor<timestamp::duration>(std::chrono::system_clock::now());
}

inline error too_long(std::string_view what, std::size_t max_bytes) {
  return {error_code::too_large,
          fmt::format("{} is longer than the limit of {} bytes", what, max_bytes)};
}

template <class T>
T must(result<T> outcome) {
  if (!outcome) {
    throw refusal(outcome.error());
  }
  return *std::move(outcome);
}

/// Null if it is absent, or if `holder` is no object.
inline const boost::json::value& member(const boost::json::value& holder, std::string_view key) {
  static const boost::json::value none;
  const auto* found = holder.is_object() ? holder.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : none;
}

inline std::string_view trim(std::string_view text, std::string_view blanks = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// The parts that are not empty.
inline std::vector<std::string_view> split(std::string_view text, char between) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find(between, start), text.size());
    if (end > start) {
      parts.push_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return parts;
}

inline bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

inline std::string lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), [](char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
  });
  return lowered;
}

inline std::string replaced(std::string text, char from, char to) {
  std::ranges::replace(text, from, to);
  return text;
}

} // namespace memactor::frontend
