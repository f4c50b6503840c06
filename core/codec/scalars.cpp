// How each leaf type is written, read, described and checked.

#include "core/base/text.hpp"
#include "core/base/time.hpp"
#include "core/codec/shape.hpp"

#include <charconv>
#include <map>

namespace memactor::detail {
namespace {

namespace json = boost::json;
using counts = std::map<std::string, std::uint64_t>;

std::size_t check_text(std::string_view text, const field_path& path) {
  if (const auto at = invalid_utf8_at(text)) {
    invalid("{} is not valid UTF-8 at byte {}", field_name{path.spelt()}, *at + 1);
  }
  return text.size();
}

std::size_t check_number(double number, const field_path& path) {
  if (!std::isfinite(number)) {
    invalid("{} must be a finite number", field_name{path.spelt()});
  }
  return sizeof(float);
}

std::size_t check_json(const json::value& value, const field_path& path, std::size_t depth,
                       request_meter& meter);

std::size_t check_members(const json::object& object, const field_path& path, std::size_t depth,
                          request_meter& meter) {
  meter.count(object.size());
  std::size_t bytes = 0;
  for (const auto& [key, member] : object) {
    bytes += check_text(key, path) + check_json(member, path, depth + 1, meter);
  }
  return bytes;
}

std::size_t check_json(const json::value& value, const field_path& path, std::size_t depth,
                       request_meter& meter) {
  if (value.is_structured() && depth >= max_json_depth) {
    fail(error_code::too_large, "{} nests deeper than {} levels", field_name{path.spelt()},
         max_json_depth);
  }
  meter.count(1);
  if (value.is_string()) {
    return check_text(value.get_string(), path);
  }
  if (value.is_object()) {
    return check_members(value.get_object(), path, depth, meter);
  }
  std::size_t bytes = value.is_double() ? check_number(value.get_double(), path) : 1;
  if (const auto* elements = value.if_array()) {
    for (const auto& element : *elements) {
      bytes += check_json(element, path, depth + 1, meter);
    }
  }
  return bytes;
}

/// The depth limit counts from the top of the request, as it does for a request in JSON.
std::size_t depth_of(const field_path& path) {
  return path.parent == nullptr ? 0 : 1 + depth_of(*path.parent);
}

template <class T>
struct leaf;

template <>
struct leaf<std::string> {
  static json::object schema() { return {{"type", "string"}}; }
  static json::value write(const std::string& text) { return json::string_view(text); }
  static std::string read(const json::value& json, const field_path& path) {
    if (!json.is_string()) {
      wrong_type(path, "text", json);
    }
    return std::string(json.get_string());
  }
  static std::size_t check(const std::string& text, const field_path& path, request_meter& meter) {
    if (path.holds_names && text.empty()) {
      invalid("{} must not be empty", field_name{path.spelt()});
    }
    if (path.holds_names && text.size() > meter.limits().name_bytes) {
      fail(error_code::too_large, "{} holds {} bytes; the limit for a name is {}",
           field_name{path.spelt()}, text.size(), meter.limits().name_bytes);
    }
    return check_text(text, path);
  }
};

template <>
struct leaf<bool> {
  static json::object schema() { return {{"type", "boolean"}}; }
  static json::value write(bool flag) { return flag; }
  static bool read(const json::value& json, const field_path& path) {
    if (!json.is_bool()) {
      wrong_type(path, "true or false", json);
    }
    return json.get_bool();
  }
  static std::size_t check(bool, const field_path&, request_meter&) { return 1; }
};

template <>
struct leaf<std::uint64_t> {
  static json::object schema() { return {{"type", "integer"}, {"minimum", 0}}; }
  static json::value write(std::uint64_t number) { return number; }
  static std::uint64_t read(const json::value& json, const field_path& path) {
    json::error_code problem;
    const auto number = json.to_number<std::uint64_t>(problem);
    if (problem) {
      wrong_type(path, "a whole number, 0 or more", json);
    }
    return number;
  }
  static std::size_t check(std::uint64_t number, const field_path& path, request_meter&) {
    if (number > max_whole_number) {
      invalid("{} must be at most {}", field_name{path.spelt()}, max_whole_number);
    }
    return sizeof(number);
  }
};

template <std::floating_point Number>
struct leaf<Number> {
  static json::object schema() { return {{"type", "number"}}; }
  static json::value write(Number number) {
    // Going through the shortest text keeps 0.1f from being written as 0.10000000149011612.
    std::array<char, 32> text{};
    double wide = number;
    std::from_chars(text.data(), std::to_chars(text.begin(), text.end(), number).ptr, wide);
    return wide;
  }
  static Number read(const json::value& json, const field_path& path) {
    if (!json.is_number()) {
      wrong_type(path, "a number", json);
    }
    return static_cast<Number>(json.to_number<double>());
  }
  static std::size_t check(Number number, const field_path& path, request_meter&) {
    return check_number(number, path);
  }
};

template <>
struct leaf<timestamp> {
  static json::object schema() {
    return {{"type", json::array{"string", "number"}}, {"format", "date-time"}};
  }
  static json::value write(timestamp time) { return json::string_view(format_time(time)); }
  static timestamp read(const json::value& json, const field_path& path) {
    if (!json.is_number() && !json.is_string()) {
      wrong_type(path, "an RFC 3339 time or Unix seconds", json);
    }
    const auto time = json.is_string()
                          ? parse_time(json.get_string())
                          : attempt([&] { return from_unix_seconds(json.to_number<double>()); });
    if (!time) {
      invalid("{}: {}", field_name{path.spelt()}, time.error().message);
    }
    return *time;
  }
  static std::size_t check(timestamp time, const field_path& path, request_meter&) {
    if (!is_writable(time)) {
      invalid("{} is outside the years 1 to 9999", field_name{path.spelt()});
    }
    return sizeof(time);
  }
};

template <>
struct leaf<item_content> {
  static json::object schema() { return {{"type", json::array{"string", "object"}}}; }
  static json::value write(const item_content& content) { return content.json(); }
  static item_content read(const json::value& json, const field_path& path) {
    if (json.is_object()) {
      return json.get_object();
    }
    if (!json.is_string()) {
      wrong_type(path, "text or an object", json);
    }
    return std::string(json.get_string());
  }
  static std::size_t check(const item_content& content, const field_path& path,
                           request_meter& meter) {
    if (content.is_object()) {
      check_json(content.json(), path, depth_of(path), meter);
    }
    return check_text(content.text(), path);
  }
};

template <>
struct leaf<json::value> {
  static json::object schema() { return {}; }
  static json::value write(const json::value& value) { return value; }
  static json::value read(const json::value& json, const field_path&) { return json; }
  static std::size_t check(const json::value& value, const field_path& path, request_meter& meter) {
    return check_json(value, path, depth_of(path), meter);
  }
};

template <>
struct leaf<json::object> {
  static json::object schema() { return {{"type", "object"}}; }
  static json::value write(const json::object& object) { return object; }
  static json::object read(const json::value& json, const field_path& path) {
    if (!json.is_object()) {
      wrong_type(path, "an object", json);
    }
    return json.get_object();
  }
  static std::size_t check(const json::object& object, const field_path& path,
                           request_meter& meter) {
    return check_members(object, path, depth_of(path), meter);
  }
};

template <>
struct leaf<json::array> {
  static json::object schema() {
    return {{"type", "array"}, {"items", json::object{{"type", "object"}}}};
  }
  static json::value write(const json::array& array) { return array; }
  static json::array read(const json::value& json, const field_path& path) {
    if (!json.is_array()) {
      wrong_type(path, "a list", json);
    }
    return json.get_array();
  }
  static std::size_t check(const json::array& array, const field_path& path, request_meter& meter) {
    std::size_t bytes = 0;
    for (const auto& element : array) {
      bytes += check_json(element, path, depth_of(path) + 1, meter);
    }
    return bytes;
  }
};

template <>
struct leaf<counts> {
  static json::object schema() {
    return {{"type", "object"}, {"additionalProperties", leaf<std::uint64_t>::schema()}};
  }
  static json::value write(const counts& named) { return json::object(named.begin(), named.end()); }
  static counts read(const json::value& json, const field_path& path) {
    counts named;
    for (const auto& [key, count] : leaf<json::object>::read(json, path)) {
      named[key] = leaf<std::uint64_t>::read(count, {&path, key});
    }
    return named;
  }
  static std::size_t check(const counts& named, const field_path&, request_meter&) {
    return named.size() * sizeof(counts::value_type);
  }
};

template <class T>
class leaf_form final : public shape {
public:
  json::value write(const void* object) const override {
    return leaf<T>::write(*static_cast<const T*>(object));
  }
  void read(const json::value& json, void* object, const field_path& path) const override {
    *static_cast<T*>(object) = leaf<T>::read(json, path);
  }
  json::object schema() const override { return leaf<T>::schema(); }
  std::size_t check(const void* object, const field_path& path,
                    request_meter& meter) const override {
    return leaf<T>::check(*static_cast<const T*>(object), path, meter);
  }

  bool is_absent([[maybe_unused]] const void* object) const override {
    if constexpr (std::is_same_v<T, std::string>) {
      return static_cast<const T*>(object)->empty();
    }
    return false;
  }

  std::size_t length([[maybe_unused]] const void* object) const override {
    if constexpr (std::is_same_v<T, json::array>) {
      return static_cast<const T*>(object)->size();
    }
    return 0;
  }
};

} // namespace

template <class T>
shape_ptr scalar_shape() {
  return std::make_unique<leaf_form<T>>();
}

template shape_ptr scalar_shape<std::string>();
template shape_ptr scalar_shape<bool>();
template shape_ptr scalar_shape<std::uint64_t>();
template shape_ptr scalar_shape<double>();
template shape_ptr scalar_shape<float>();
template shape_ptr scalar_shape<timestamp>();
template shape_ptr scalar_shape<item_content>();
template shape_ptr scalar_shape<json::value>();
template shape_ptr scalar_shape<json::object>();
template shape_ptr scalar_shape<json::array>();
template shape_ptr scalar_shape<counts>();

} // namespace memactor::detail
