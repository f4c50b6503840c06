#include "frontends/transfer/transcripts.hpp"

#include "frontends/support.hpp"

#include <re2/re2.h>

#include <utility>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

const json::value* first_of(const json::object& row, std::initializer_list<const char*> keys) {
  for (const auto* key : keys) {
    if (const auto* found = row.if_contains(key); found != nullptr && !found->is_null()) {
      return found;
    }
  }
  return nullptr;
}

const json::value* list_in(const json::object& row) {
  return first_of(row, {"messages", "contents", "input"});
}

/// Plain text turns read the same in every format but Gemini's, so `openai` is a safe default.
std::string format_shown_by(const json::object& row) {
  static const RE2 gemini(R"("parts":\[)");
  static const RE2 responses(
      R"re("type":"(?:function_call|function_call_output|reasoning|message|input_text|output_text)")re");
  static const RE2 anthropic(
      R"re("type":"(?:tool_use|tool_result|thinking|redacted_thinking|image|document|server_tool_use)")re");
  const auto text = write_json(row);
  if (row.contains("system") || RE2::PartialMatch(text, anthropic)) {
    return "anthropic";
  }
  if (RE2::PartialMatch(text, gemini)) {
    return "gemini";
  }
  return row.contains("input") || RE2::PartialMatch(text, responses) ? "openai_responses"
                                                                     : "openai";
}

} // namespace

bool is_transcript_row(const json::object& row) {
  const auto* list = list_in(row);
  return !row.contains("kind") &&
         (row.contains("role") || row.contains("call_id") || (list != nullptr && list->is_array()));
}

std::vector<imported_item> transcript_reader::read(const json::object& row, std::uint64_t line) {
  const auto* list = row.contains("role") || row.contains("call_id") ? nullptr : list_in(row);
  const bool usual_name = list == nullptr || std::exchange(first_transcript_, false);
  const auto* named = list != nullptr ? first_of(row, {"session"}) : nullptr;
  json::object fields{{"kind", "message"}, {"format", format_.value_or(format_shown_by(row))}};
  fields["session"] =
      named != nullptr
          ? *named
          : json::value(session_.value_or(usual_name ? stem_ : fmt::format("{}:{}", stem_, line)));
  const auto blank = unwrap(from_json<imported_item>(json::value(std::move(fields))));

  std::vector<imported_item> items;
  const auto add = [&](const json::value& message, bool is_system) {
    begun_ = is_system ? begun_ : blank.with.session;
    items.push_back(blank);
    items.back().message = message;
    items.back().system_prompt = begun_ != blank.with.session;
  };
  if (const auto* system = list != nullptr ? first_of(row, {"system", "systemInstruction",
                                                            "system_instruction", "instructions"})
                                           : nullptr) {
    add(json::object{{"system", *system}}, true);
  }
  for (const auto& message : list != nullptr ? list->get_array() : json::array(1, row)) {
    const auto* role = message.is_object() ? first_of(message.get_object(), {"role"}) : nullptr;
    add(message, role != nullptr && (*role == "system" || *role == "developer"));
  }
  return items;
}

} // namespace memactor::frontend
