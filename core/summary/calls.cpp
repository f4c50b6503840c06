#include "core/summary/calls.hpp"

#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <fmt/core.h>
#include <re2/re2.h>

namespace memactor::detail {
namespace {

namespace json = boost::json;

constexpr std::size_t max_target_bytes = 140;
constexpr std::size_t max_value_bytes = 70;
constexpr std::size_t max_arguments_bytes = 220;
constexpr std::size_t max_outcome_bytes = 140;
/// Of a long result, so much of each end is searched for how it went.
constexpr std::size_t searched_end_bytes = 4096;
constexpr std::size_t max_parsed_result_bytes = 256U << 10U;

bool has_match(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch({text.data(), text.size()}, pattern);
}

/// `mcp__shop__getOrder` gives `get order`.
std::string words_of_name(std::string name) {
  static const RE2 namespaces(R"(^.*(?:__|[./:]))");
  static const RE2 hump(R"(([a-z0-9])([A-Z]))");
  RE2::Replace(&name, namespaces, "");
  RE2::GlobalReplace(&name, hump, R"(\1 \2)");
  std::ranges::replace_if(name, [](char c) { return c == '_' || c == '-'; }, ' ');
  return ascii_lower(name);
}

bool names_a_read(const std::string& name) {
  static const RE2 reads(
      R"(^(?:read|list|ls|cat|view|show|find|look|browse|inspect|count|calculate|compute|think)\b|)"
      R"(\b(?:get|search|fetch|lookup|grep|glob|retrieve|recall|describe|expand)\b)");
  static const RE2 writes(
      R"(\b(?:create|replace|delete|update|write|remove|set|send|save|modify|edit|insert|add|sale|and|or)\b)");
  const auto words = words_of_name(name);
  return has_match(words, reads) && !has_match(words, writes);
}

/// Whether every command of a shell line is one that only looks.
bool only_looks(std::string line) {
  static const RE2 harmless(R"("(?:[^"\\]|\\.)*"|'[^']*'|\d?>&\d|\d?>\s*/dev/null)");
  static const std::string looks =
      R"(\s*(?:cd|ls|cat|grep|rg|find|head|tail|wc|pwd|echo|sort|uniq|tree|stat|which|diff|sed -n|)"
      R"(git (?:status|diff|log|show|blame))\b[^|&;>\n]*)";
  static const RE2 all_look(looks + R"((?:[|&;\n]+)" + looks + ")*");
  static const RE2 acts(R"(-delete\b|-exec\b|\$\(|`|\bsort\b[^|]* -o\b|--output\b)");
  if (has_match(line, acts)) {
    return false;
  }
  RE2::GlobalReplace(&line, harmless, "");
  return RE2::FullMatch(line, all_look);
}

/// A value without JSON's punctuation: nested values keep their order, and lose their keys.
void append_values(const json::value& value, std::string& text) {
  if (text.size() > max_arguments_bytes) {
    return;
  }
  if (const auto* list = value.if_array()) {
    for (const auto& element : *list) {
      append_values(element, text);
    }
  } else if (const auto* object = value.if_object()) {
    for (const auto& member : *object) {
      append_values(member.value(), text);
    }
  } else {
    text += text.empty() ? "" : " ";
    text += value.is_string() ? one_line(value.get_string(), 4 * max_arguments_bytes)
                              : write_json(value);
  }
}

std::string plain_value(const json::value& value) {
  std::string text;
  append_values(value, text);
  return text;
}

bool is_command_key(std::string_view key) {
  return key == "command" || key == "commands" || key == "cmd";
}

/// The argument that says what a call acts on, or null.
const json::key_value_pair* target_of(const json::object& arguments) {
  static const RE2 file_key(R"(\b(?:path|file|filename|filepath)$)");
  static const RE2 naming_key(R"(\b(?:id|url|name|key|query|pattern|to)$)");
  const auto rank = [](const json::key_value_pair& member) {
    const auto key = words_of_name(member.key());
    if (is_command_key(key)) {
      return 3;
    }
    const auto* text = member.value().if_string();
    if (member.value().is_structured() || (text != nullptr && text->size() > max_target_bytes)) {
      return 0;
    }
    if (has_match(key, file_key)) {
      return 4;
    }
    return has_match(key, naming_key) ? 2 : 1;
  };
  const auto* best = std::ranges::max_element(arguments, {}, rank);
  return best != arguments.end() && rank(*best) > 0 ? best : nullptr;
}

/// Text of several lines is a body, such as a file's content, and says little in one.
bool is_body(const json::value& value) {
  return value.is_string() && value.get_string().find('\n') != json::string::npos;
}

std::string main_arguments(const json::object& arguments, const json::key_value_pair* target) {
  std::string text;
  if (target != nullptr) {
    text = one_line(plain_value(target->value()), max_target_bytes);
  }
  for (const auto& member : arguments) {
    if (&member == target || is_body(member.value()) || member.value().is_null()) {
      continue;
    }
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", std::string_view(member.key()),
                        one_line(plain_value(member.value()), max_value_bytes));
  }
  return one_line(text, max_arguments_bytes);
}

bool is_set(const json::value* flag) {
  return flag != nullptr && *flag != false && *flag != "" && *flag != 0 && *flag != json::array() &&
         *flag != json::object();
}

bool has_failing_status(const json::value& fields) {
  static const RE2 failing("(?i)error|fail(?:ed|ure)|declined|rejected|denied|[45]\\d\\d");
  return std::ranges::any_of(
      std::array{"status", "status_code", "statusCode"}, [&](const char* key) {
        const auto* status = value_at(fields, key);
        return status != nullptr && RE2::FullMatch(plain_value(*status), failing);
      });
}

bool fields_report_failure(const json::value& fields) {
  for (const auto* key : {"error", "errors", "is_error", "isError", "exit_code", "returncode"}) {
    if (is_set(value_at(fields, key))) {
      return true;
    }
  }
  for (const auto* key : {"ok", "success"}) {
    if (const auto* flag = value_at(fields, key); flag != nullptr && *flag == false) {
      return true;
    }
  }
  return has_failing_status(fields);
}

/// Many APIs put what they have to say inside an envelope. This lifts it out.
json::object without_envelope(json::object fields) {
  for (const auto* key : {"result", "data", "response", "body"}) {
    if (const auto* inner = fields.if_contains(key); inner != nullptr && inner->is_object()) {
      const auto lifted = inner->get_object();
      fields.erase(key);
      fields.insert(lifted.begin(), lifted.end());
    }
  }
  return fields;
}

bool text_reports_failure(std::string_view text, call_effect effect) {
  static const RE2 opening(
      R"((?i)^\W*(?:\w*error|\w*exception|traceback|fatal|failed|failure|could not|cannot|unable to|)"
      R"(permission denied|invalid)\b)");
  static const RE2 refusal(
      R"((?i)\b(?:declined|rejected|denied|refused|not (?:allowed|permitted|found)|timed out|aborted)\b)");
  static const RE2 exit_status(R"((?i)\bexit(?:ed)?(?: with)?[ _](?:code|status):? *[1-9])");
  static const RE2 failures(R"(\b[1-9]\d* (?:failed|failing|errors?)\b|\bFAILED\b)");
  static const RE2 passes(R"(\b[1-9]\d* (?:passed|passing)\b)");
  static const RE2 error_message(R"(\berror\b[^\n]{0,12}: )");
  const auto start = prefix_of(text, max_outcome_bytes);
  const auto ending = suffix_of(text, searched_end_bytes);
  if (has_match(start, opening) || has_match(suffix_of(text, max_outcome_bytes), exit_status)) {
    return true;
  }
  if (effect == call_effect::changes) {
    return has_match(start, refusal);
  }
  return effect == call_effect::runs &&
         (has_match(ending, failures) ||
          (has_match(ending, error_message) && !has_match(ending, passes)) ||
          (text.size() <= max_outcome_bytes && has_match(text, refusal)));
}

/// The fields that the call did not give itself. Those that tell how it went come first.
std::string new_fields(const json::object& fields, const call_description& call) {
  static const RE2 telling(R"((?i:status|state|error|message|result|(?:^|_)id$)|[a-z]Id$)");
  std::string first;
  std::string rest;
  const auto add = [&](const json::key_value_pair& member, bool tells) {
    const auto value = one_line(plain_value(member.value()), max_value_bytes);
    const bool echoes = value.size() > 2 && call.arguments.find(value) != std::string::npos;
    if (!value.empty() && !echoes && !member.value().is_null()) {
      (tells ? first : rest) += fmt::format("{}={}, ", std::string_view(member.key()), value);
    }
  };
  for (const auto& member : fields) {
    const bool tells = has_match(member.key(), telling);
    if (tells || !member.value().is_structured()) {
      add(member, tells);
    } else if (const auto* inner = member.value().if_object()) {
      for (const auto& nested : *inner) {
        if (has_match(nested.key(), telling)) {
          add(nested, true);
        }
      }
    }
  }
  const auto all = first + rest;
  return one_line(all.substr(0, all.rfind(", ")), max_outcome_bytes);
}

std::string last_line(std::string_view text) {
  return one_line(text.substr(text.rfind('\n') + 1), max_outcome_bytes);
}

/// The line that names the error, or else the last one.
std::string error_line(std::string_view text) {
  static const RE2 names_error(
      R"((?im)^(.*(?:error\b|exception\b|\bfatal\b|\bfail(?:ed|ure)?\b).*)$)");
  const auto ending = suffix_of(text, searched_end_bytes);
  std::string line;
  if (RE2::PartialMatch({ending.data(), ending.size()}, names_error, &line)) {
    return one_line(line, max_outcome_bytes);
  }
  return last_line(text);
}

std::string text_outcome(std::string_view text, const call_description& call, bool failed) {
  if (text.size() <= max_outcome_bytes || text.find('\n') == std::string_view::npos) {
    auto line = one_line(text, 2 * max_outcome_bytes);
    // Many tools repeat the path that they were given.
    constexpr std::size_t min_repeated_bytes = 12;
    if (const auto at = line.find(call.target);
        call.target.size() >= min_repeated_bytes && at != std::string::npos) {
      line.replace(at, call.target.size(), "it");
    }
    return one_line(line, max_outcome_bytes);
  }
  if (failed) {
    return error_line(text);
  }
  const auto lines = std::ranges::count(text, '\n') + 1;
  if (call.effect == call_effect::reads) {
    return fmt::format("{} lines", lines);
  }
  if (call.effect == call_effect::changes) {
    return one_line(text, max_outcome_bytes);
  }
  return fmt::format("{} lines, ending: {}", lines, last_line(text));
}

} // namespace

call_description describe_call(const part& call) {
  call_description described;
  described.name =
      one_line(call.name.empty() ? string_at(call.raw, "type") : call.name, max_value_bytes);
  if (names_a_read(described.name)) {
    described.effect = call_effect::reads;
  }
  const auto parsed = parse_json(call.text);
  if (!parsed || !parsed->is_object()) {
    described.arguments = one_line(call.text, max_target_bytes);
    return described;
  }
  const auto* target = target_of(parsed->get_object());
  described.arguments = main_arguments(parsed->get_object(), target);
  if (target == nullptr) {
    return described;
  }
  const auto whole_target = plain_value(target->value());
  described.target = one_line(whole_target, max_target_bytes);
  if (is_command_key(target->key())) {
    described.arguments = described.target;
    described.effect = only_looks(whole_target) ? call_effect::reads : call_effect::runs;
  } else if (const auto action = string_at(*parsed, "command"); names_a_read(std::string(action))) {
    // An editor that takes its verb as an argument.
    described.effect = call_effect::reads;
  }
  return described;
}

call_outcome describe_outcome(const call_description& call, const part& result) {
  const auto text = trimmed(result.text);
  call_outcome outcome{.failed = fields_report_failure(result.raw), .text = ""};
  json::value fields;
  if (text.size() <= max_parsed_result_bytes && (text.starts_with('{') || text.starts_with('['))) {
    if (auto parsed = parse_json(text)) {
      fields = *std::move(parsed);
    }
  }
  if (const auto* object = fields.if_object()) {
    const json::value lifted(without_envelope(*object));
    outcome.failed = outcome.failed || fields_report_failure(lifted);
    outcome.text = new_fields(lifted.get_object(), call);
  } else if (fields.is_array() && text.size() > max_outcome_bytes) {
    outcome.text = fmt::format("{} items", fields.get_array().size());
  } else {
    outcome.failed = outcome.failed || text_reports_failure(text, call.effect);
    outcome.text = text_outcome(text, call, outcome.failed);
  }
  if (outcome.text.empty() && !outcome.failed) {
    outcome.text = result.inner.empty() ? "ok" : "an attachment";
  }
  return outcome;
}

} // namespace memactor::detail
