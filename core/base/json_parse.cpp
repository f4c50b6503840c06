#include "core/base/failure.hpp"
#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>

#include <charconv>
#include <cmath>

namespace memactor {
namespace {

namespace json = boost::json;
using status = json::error_code;

/// Builds a value as Boost.JSON does, but converts numbers with `from_chars`: Boost 1.81 can be off
/// by one unit in the last place, so a stored number would not come back identical.
struct builder {
  static constexpr std::size_t max_object_size = json::object::max_size();
  static constexpr std::size_t max_array_size = json::array::max_size();
  static constexpr std::size_t max_key_size = json::string::max_size();
  static constexpr std::size_t max_string_size = json::string::max_size();

  /// Spares most documents the stack's allocations.
  alignas(json::value) std::array<unsigned char, 2048> scratch;
  json::value_stack stack{{}, scratch.data(), scratch.size()};

  bool on_document_begin(status&) {
    stack.reset();
    return true;
  }
  static bool on_document_end(status&) { return true; }
  static bool on_object_begin(status&) { return true; }
  static bool on_array_begin(status&) { return true; }
  static bool on_comment_part(json::string_view, status&) { return true; }
  static bool on_comment(json::string_view, status&) { return true; }
  static bool on_number_part(json::string_view, status&) { return true; }
  bool on_object_end(std::size_t size, status&) {
    stack.push_object(size);
    return true;
  }
  bool on_array_end(std::size_t size, status&) {
    stack.push_array(size);
    return true;
  }
  bool on_key_part(json::string_view part, std::size_t, status&) {
    stack.push_chars(part);
    return true;
  }
  bool on_key(json::string_view part, std::size_t, status&) {
    stack.push_key(part);
    return true;
  }
  bool on_string_part(json::string_view part, std::size_t, status&) {
    stack.push_chars(part);
    return true;
  }
  bool on_string(json::string_view part, std::size_t, status&) {
    stack.push_string(part);
    return true;
  }
  bool on_int64(std::int64_t value, json::string_view, status&) {
    stack.push_int64(value);
    return true;
  }
  bool on_uint64(std::uint64_t value, json::string_view, status&) {
    stack.push_uint64(value);
    return true;
  }
  bool on_bool(bool value, status&) {
    stack.push_bool(value);
    return true;
  }
  bool on_null(status&) {
    stack.push_null();
    return true;
  }
  // The text is given whole, so a number never arrives in parts.
  bool on_double(double value, json::string_view text, status& problem) {
    const auto exact = std::from_chars(text.data(), text.data() + text.size(), value);
    if (exact.ec != std::errc() && std::abs(value) > 1) {
      problem = json::error::exponent_overflow;
      return false;
    }
    stack.push_double(value);
    return true;
  }
};

error explain(std::string_view text, std::size_t at, const status& problem) {
  if (problem == json::error::too_deep) {
    return {error_code::too_large, fmt::format("JSON nests deeper than {} levels", max_json_depth)};
  }
  if (const auto bad = detail::invalid_utf8_at(text)) {
    return {error_code::invalid_argument, fmt::format("invalid UTF-8 at byte {}", *bad + 1)};
  }
  const auto before = detail::ascii_lower(text.substr(at - std::min<std::size_t>(at, 8), 10));
  const bool surrogate = before.find("\\ud") != std::string::npos ||
                         problem == json::error::illegal_leading_surrogate ||
                         problem == json::error::illegal_trailing_surrogate;
  const auto cause = surrogate ? "a lone surrogate is not valid Unicode" : problem.message();
  return {error_code::invalid_argument, fmt::format("invalid JSON at byte {}: {}", at + 1, cause)};
}

result<json::value> parse_within(std::size_t depth, std::string_view text) {
  json::parse_options options;
  options.max_depth = depth;
  json::basic_parser<builder> parser(options);
  status problem;
  const auto used = parser.write_some(false, text.data(), text.size(), problem);
  if (!problem && used < text.size()) {
    problem = json::error::extra_data;
  }
  if (problem) {
    return explain(text, used, problem);
  }
  return parser.handler().stack.release();
}

} // namespace

result<json::value> parse_json(std::string_view text) { return parse_within(max_json_depth, text); }

result<json::value> detail::parse_reply(std::string_view text) {
  return parse_within(2 * max_json_depth, text);
}

} // namespace memactor
