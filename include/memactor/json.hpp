#pragma once

// The JSON form of every request and reply, of `item`, `imported_item`, `trace_event` and `config`.

#include <memactor/item.hpp>
#include <memactor/result.hpp>

#include <map>

namespace memactor {

inline constexpr std::size_t max_json_depth = 128;

/// Keys count too. A parsed value takes tens of bytes where its text may take two, so a limit on
/// bytes alone would let one request fill gigabytes.
inline constexpr std::size_t max_json_values = 4'000'000;

/// The most items, messages or copies that one request may store.
inline constexpr std::size_t max_request_items = 100'000;

/// Parses strict JSON, within `max_json_depth` and `max_json_values`. Unlike Boost.JSON's own
/// parser, it rounds every number correctly.
result<boost::json::value> parse_json(std::string_view text);

/// Writes compact JSON, with each number in its shortest exact form.
std::string write_json(const boost::json::value& value);

/// The same for people to read, with each member on a line of its own. `depth` indents all lines
/// but the first.
std::string write_indented_json(const boost::json::value& value, std::size_t depth = 0);

/// RFC 3339 in UTC.
std::string format_time(timestamp time);

/// RFC 3339 with any offset, or Unix seconds.
result<timestamp> parse_time(std::string_view text);

/// The candidate that `word` most likely misspells, if any is close.
std::optional<std::string> closest_word(std::string_view word,
                                        const std::vector<std::string>& candidates);

namespace detail {
/// A reply holds many items, and nests each deeper than the request that stored it did.
result<boost::json::value> parse_reply(std::string_view text);
class shape;
template <class T>
const shape& shape_of();
boost::json::value encode(const shape& form, const void* object);
std::optional<error> decode(const shape& form, const boost::json::value& json, void* object);
boost::json::object schema(const shape& form);

/// Hides the one below, so that only lookup by argument finds that.
void is_declared_here() = delete;
} // namespace detail

/// Never defined. It can be named only with a type of this namespace, or a container of one.
template <class T>
void is_declared_here(const T&);

namespace detail {
template <class T>
inline constexpr bool has_json_form =
    requires(const T& object) { is_declared_here(object); } || std::is_arithmetic_v<T> ||
    std::same_as<T, std::string> || std::same_as<T, timestamp> ||
    std::same_as<T, boost::json::value> || std::same_as<T, boost::json::object> ||
    std::same_as<T, boost::json::array>;
template <class T>
inline constexpr bool has_json_form<std::vector<T>> = has_json_form<T>;
template <class T>
inline constexpr bool has_json_form<std::optional<T>> = has_json_form<T>;
template <class T>
inline constexpr bool has_json_form<std::map<std::string, T>> = has_json_form<T>;

template <class T>
const shape& form_of() {
  static_assert(has_json_form<T>, "to_json, from_json and json_schema are for memactor's own "
                                  "types; for yours, use boost::json::value_from and value_to");
  return shape_of<T>();
}
} // namespace detail

template <class T>
boost::json::value to_json(const T& object) {
  return detail::encode(detail::form_of<T>(), &object);
}

/// Refuses unknown fields, missing fields and wrong types, naming the field.
template <class T>
result<T> from_json(const boost::json::value& json) {
  T object;
  if (auto problem = detail::decode(detail::form_of<T>(), json, &object)) {
    return *std::move(problem);
  }
  return object;
}

/// A JSON Schema (2020-12) for `T`, with descriptions and defaults.
template <class T>
boost::json::object json_schema() {
  return detail::schema(detail::form_of<T>());
}

} // namespace memactor
