// Reading a model's arguments as it plainly meant them.

#include "core/base/text.hpp"
#include "core/formats/message.hpp"

#include <memactor/json.hpp>
#include <memactor/tools.hpp>

#include <re2/re2.h>

namespace memactor {
namespace {

namespace json = boost::json;
using detail::value_at;

bool lists(const json::array& words, std::string_view word) {
  return std::ranges::any_of(words,
                             [&](const json::value& each) { return each.as_string() == word; });
}

bool allows(const json::value& schema, std::string_view type) {
  const auto* types = value_at(schema, "type");
  if (types == nullptr) {
    return true;
  }
  return types->is_array() ? lists(types->get_array(), type) : types->as_string() == type;
}

bool fits_type(const json::value& value, const json::value& schema) {
  switch (value.kind()) {
  case json::kind::string: return allows(schema, "string");
  case json::kind::bool_: return allows(schema, "boolean");
  case json::kind::array: return allows(schema, "array");
  case json::kind::object: return allows(schema, "object");
  case json::kind::null: return true;
  default: return allows(schema, "number") || allows(schema, "integer");
  }
}

bool is_empty(const json::value& value) {
  return value.is_null() || value == "" || value == json::array() || value == json::object();
}

/// A day stands for its start, and as the end of a span for all of it. Without a zone, a time is
/// UTC.
std::string whole_time(std::string text, bool ends_a_span) {
  static const RE2 day(R"(\d{4}-\d\d-\d\d)");
  static const RE2 minute(R"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d)");
  static const RE2 second(R"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?)");
  if (RE2::FullMatch(text, day)) {
    text += ends_a_span ? "T23:59:59.999999" : "T00:00:00";
  } else if (RE2::FullMatch(text, minute)) {
    text += ":00";
  }
  if (RE2::FullMatch(text, second)) {
    text[std::size("YYYY-MM-DD") - 1] = 'T';
    text += 'Z';
  }
  return text;
}

json::value of_the_right_type(json::value value, const json::value& schema) {
  if (fits_type(value, schema)) {
    return value;
  }
  if (const auto* text = value.if_string()) {
    const auto lower = detail::ascii_lower(*text);
    auto parsed = parse_json(lower == "true" || lower == "false" ? lower : std::string(*text));
    if (parsed && !parsed->is_null() && fits_type(*parsed, schema)) {
      return *std::move(parsed);
    }
    if (parsed && parsed->is_object() && allows(schema, "array")) {
      value = *std::move(parsed);
    }
    // A note given as its text alone.
    const auto* properties = value_at(schema, "properties");
    if (properties != nullptr && value_at(*properties, "content") != nullptr) {
      return json::object{{"content", value}};
    }
  }
  // Text that only looks like JSON is broken, and no element.
  const bool is_broken_json = value.is_string() && value.get_string().find_first_of("[{") == 0;
  return allows(schema, "array") && !is_broken_json ? json::array(1, value) : value;
}

json::value mended(json::value given, const json::value& schema, std::string_view name) {
  // A cursor is text that looks like a number.
  if (name == "cursor" && given.is_number()) {
    return json::value(write_json(given));
  }
  auto value = of_the_right_type(std::move(given), schema);
  if (value.is_string() && detail::string_at(schema, "format") == "date-time") {
    return json::value(
        whole_time(std::string(value.get_string()), name == "until" || name == "as_of"));
  }
  if (const auto* element = value_at(schema, "items"); element != nullptr && value.is_array()) {
    for (auto& each : value.get_array()) {
      each = mended(std::move(each), *element, name);
    }
  }
  if (value.is_object() && value_at(schema, "properties") != nullptr) {
    return mend_arguments(std::move(value.get_object()), schema.as_object());
  }
  return value;
}

} // namespace

json::object mend_arguments(json::object arguments, const json::object& schema) {
  const auto& properties = schema.at("properties").as_object();
  const auto& required = schema.at("required").as_array();
  json::object mended_arguments;
  for (auto& member : arguments) {
    const std::string_view name = member.key();
    const auto* property = properties.if_contains(name);
    if (property == nullptr) {
      mended_arguments[name] = std::move(member.value());
    } else if (!is_empty(member.value()) || lists(required, name)) {
      mended_arguments[name] = mended(std::move(member.value()), *property, name);
    }
  }
  return mended_arguments;
}

} // namespace memactor
