#include "core/base/json.hpp"

#include <array>
#include <charconv>

namespace memactor {
namespace {

namespace json = boost::json;

void write_string(std::string& out, std::string_view text) {
  out += '"';
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto c = static_cast<unsigned char>(text[at]);
    if (c >= 0x20 && c != '"' && c != '\\' && c != 0x7F) {
      continue;
    }
    out.append(text, copied, at - copied);
    copied = at + 1;
    switch (c) {
    case '"': out += "\\\""; break;
    case '\\': out += "\\\\"; break;
    case '\n': out += "\\n"; break;
    case '\r': out += "\\r"; break;
    case '\t': out += "\\t"; break;
    default: out += fmt::format("\\u{:04x}", c);
    }
  }
  out.append(text, copied);
  out += '"';
}

template <class Number>
void write_number(std::string& out, Number number) {
  std::array<char, 32> buffer{};
  const std::string_view text(buffer.data(),
                              std::to_chars(buffer.begin(), buffer.end(), number).ptr);
  out += text;
  // A whole double keeps its point, so that it is read back as a double.
  if (std::is_floating_point_v<Number> && text.find_first_of(".en") == std::string_view::npos) {
    out += ".0";
  }
}

void write_value(std::string& out, const json::value& value);

void write_object(std::string& out, const json::object& object) {
  out += '{';
  for (const auto& member : object) {
    out += &member == object.begin() ? "" : ",";
    write_string(out, member.key());
    out += ':';
    write_value(out, member.value());
  }
  out += '}';
}

void write_value(std::string& out, const json::value& value) {
  switch (value.kind()) {
  case json::kind::null: out += "null"; break;
  case json::kind::bool_: out += value.get_bool() ? "true" : "false"; break;
  case json::kind::int64: write_number(out, value.get_int64()); break;
  case json::kind::uint64: write_number(out, value.get_uint64()); break;
  case json::kind::double_: write_number(out, value.get_double()); break;
  case json::kind::string: write_string(out, value.get_string()); break;
  case json::kind::object: write_object(out, value.get_object()); break;
  case json::kind::array:
    out += '[';
    for (const auto& element : value.get_array()) {
      out += &element == value.get_array().begin() ? "" : ",";
      write_value(out, element);
    }
    out += ']';
    break;
  }
}

void write_indented(std::string& out, const json::value& value, std::size_t depth) {
  const auto start_line = [&](std::string_view after, std::size_t level) {
    out.append(after).append(1, '\n').append(2 * level, ' ');
  };
  if (const auto* object = value.if_object(); object != nullptr && !object->empty()) {
    for (const auto& member : *object) {
      start_line(&member == object->begin() ? "{" : ",", depth + 1);
      write_string(out, member.key());
      out += ": ";
      write_indented(out, member.value(), depth + 1);
    }
    start_line("", depth);
    out += '}';
  } else if (const auto* array = value.if_array();
             array != nullptr && !array->empty() && array->front().is_structured()) {
    for (const auto& element : *array) {
      start_line(&element == array->begin() ? "[" : ",", depth + 1);
      write_indented(out, element, depth + 1);
    }
    start_line("", depth);
    out += ']';
  } else {
    // Tags, ids and a vector's numbers share a line.
    write_value(out, value);
  }
}

} // namespace

std::string write_indented_json(const json::value& value, std::size_t depth) {
  std::string out;
  write_indented(out, value, depth);
  return out;
}

std::string write_json(const json::value& value) {
  std::string out;
  write_value(out, value);
  return out;
}

item_content::item_content(const json::object& object) : is_object_(true) {
  write_object(text_, object);
}

item_content item_content::from_value(const json::value& value) {
  if (value.is_object()) {
    return value.get_object();
  }
  return value.is_string() ? std::string(value.get_string()) : write_json(value);
}

json::value item_content::json() const {
  return is_object_ ? detail::stored_json(text_) : json::value(json::string_view(text_));
}

} // namespace memactor
