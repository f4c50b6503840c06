#include "core/base/failure.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"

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
  /// How many more keys and values the document may have.
  std::size_t room;

  explicit builder(std::size_t max_values) : room(max_values) {}

  bool count(status& problem) {
    if (room == 0) {
      problem = json::error::array_too_large;
      return false;
    }
    --room;
    return true;
  }

  bool on_document_begin(status&) {
    stack.reset();
    return true;
  }
  static bool on_document_end(status&) { return true; }
  bool on_object_begin(status& problem) { return count(problem); }
  bool on_array_begin(status& problem) { return count(problem); }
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
  bool on_key(json::string_view part, std::size_t, status& problem) {
    stack.push_key(part);
    return count(problem);
  }
  bool on_string_part(json::string_view part, std::size_t, status&) {
    stack.push_chars(part);
    return true;
  }
  bool on_string(json::string_view part, std::size_t, status& problem) {
    stack.push_string(part);
    return count(problem);
  }
  bool on_int64(std::int64_t value, json::string_view, status& problem) {
    stack.push_int64(value);
    return count(problem);
  }
  bool on_uint64(std::uint64_t value, json::string_view, status& problem) {
    stack.push_uint64(value);
    return count(problem);
  }
  bool on_bool(bool value, status& problem) {
    stack.push_bool(value);
    return count(problem);
  }
  bool on_null(status& problem) {
    stack.push_null();
    return count(problem);
  }
  // The text is given whole, so a number never arrives in parts.
  bool on_double(double value, json::string_view text, status& problem) {
    const auto exact = std::from_chars(text.data(), text.data() + text.size(), value);
    if (exact.ec != std::errc() && std::abs(value) > 1) {
      problem = json::error::exponent_overflow;
      return false;
    }
    stack.push_double(value);
    return count(problem);
  }
};

error explain(std::string_view text, std::size_t at, const status& problem) {
  if (problem == json::error::too_deep) {
    return {error_code::too_large, fmt::format("JSON nests deeper than {} levels", max_json_depth)};
  }
  if (problem == json::error::array_too_large) {
    return detail::too_many_values();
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

result<json::value> parse_within(std::size_t depth, std::size_t values, std::string_view text) {
  json::parse_options options;
  options.max_depth = depth;
  json::basic_parser<builder> parser(options, values);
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

result<json::value> parse_json(std::string_view text) {
  return parse_within(max_json_depth, max_json_values, text);
}

result<json::value> detail::parse_reply(std::string_view text) {
  return parse_within(2 * max_json_depth, std::numeric_limits<std::size_t>::max(), text);
}

json::value detail::stored_json(std::string_view text) {
  auto parsed = parse_reply(text);
  if (!parsed) {
    fail(error_code::corrupt, "a record holds JSON that is malformed");
  }
  return *std::move(parsed);
}

error detail::too_many_values() {
  return {error_code::too_large,
          fmt::format("there are more than {} JSON keys and values; send less at a time",
                      max_json_values)};
}

} // namespace memactor
