#pragma once

// The front ends link only the library's public API, as any other user does. Of its insides they
// share a few headers, which need no symbol from it.

#include "core/base/ascii.hpp"
#include "core/base/failure.hpp"
#include "core/base/stop.hpp"
#include "core/base/time.hpp"

#include <memactor/json.hpp>

namespace memactor::frontend {

using detail::after_seconds;
using detail::ascii_lower;
using detail::fail;
using detail::failure;
using detail::invalid;
using detail::joint_stop;
using detail::may_pass;
using detail::split_list;
using detail::system_now;
using detail::trimmed;
using detail::unwrap;

inline error too_long(std::string_view what, std::size_t max_bytes) {
  return {error_code::too_large,
          fmt::format("{} is longer than the limit of {} bytes", what, max_bytes)};
}

/// Null if it is absent, or if `holder` is no object.
inline const boost::json::value& member(const boost::json::value& holder, std::string_view key) {
  static const boost::json::value none;
  const auto* found = holder.is_object() ? holder.get_object().if_contains(key) : nullptr;
  return found != nullptr ? *found : none;
}

inline bool is_file_store(const std::string& store) {
  return store != ":memory:" && store.find("://") == std::string::npos;
}

inline bool is_plain_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

inline std::string replaced(std::string text, char from, char to) {
  std::ranges::replace(text, from, to);
  return text;
}

inline const boost::json::value& member(const boost::json::object& holder, std::string_view key) {
  static const boost::json::value none;
  const auto* found = holder.if_contains(key);
  return found != nullptr ? *found : none;
}

/// Empty if it is absent, or no string.
template <class Holder>
std::string text_in(const Holder& holder, std::string_view key) {
  const auto* text = member(holder, key).if_string();
  return text != nullptr ? std::string(*text) : "";
}

/// Empty if it is absent, or no list.
template <class Holder>
const boost::json::array& list_in(const Holder& holder, std::string_view key) {
  static const boost::json::array none;
  const auto* list = member(holder, key).if_array();
  return list != nullptr ? *list : none;
}

/// The last place up to `at` where a UTF-8 character begins.
inline std::size_t character_start(std::string_view text, std::size_t at) {
  at = std::min(at, text.size());
  while (at > 0 && at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U) {
    --at;
  }
  return at;
}

} // namespace memactor::frontend
