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

const json::value* messages_in(const json::object& row) {
  return first_of(row, {"messages", "contents", "input"});
}

/// Plain text turns read the same in every format but Gemini's, so `openai` is a safe default.
std::string format_shown_by(const json::object& row) {
  static const RE2 gemini(R"("parts":\[)");
  static const RE2 responses(
      R"re("type":"(?:function_call|function_call_output|reasoning|message|input_text|output_text)")re");
  static const RE2 anthropic(
      R"re("type":"(?:tool_use|tool_result|thinking|redacted_thinking|image|document|server_tool_use)")re");
  static const RE2 ai_sdk(R"re("type":"tool-(?:call|result)")re");
  const auto text = write_json(row);
  if (RE2::PartialMatch(text, ai_sdk)) {
    return "ai_sdk";
  }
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
  const auto* list = messages_in(row);
  return !row.contains("kind") &&
         (row.contains("role") || row.contains("call_id") || (list != nullptr && list->is_array()));
}

bool holds_whole_messages(const json::object& row) {
  const auto* list = messages_in(row);
  const bool has_list = list != nullptr && list->is_array() && !list->get_array().empty();
  const json::value first = has_list ? list->get_array().front() : json::value(row);
  const auto role = text_in(first, "role");
  return is_transcript_row(row) && (role == "user" || role == "assistant" || role == "system") &&
         !(member(first, "content").is_null() && member(first, "parts").is_null());
}

std::optional<timestamp> transcript_reader::time_in(const json::object& row) const {
  const auto* given =
      first_of(row, {"timestamp", "time", "created_at", "createdAt", "create_time", "date", "ts"});
  if (given == nullptr) {
    return std::nullopt;
  }
  try {
    return read_time_value(*given, order_);
  } catch (const failure&) {
    ++notices_["times that could not be read became the time of the import"];
    return std::nullopt;
  }
}

void transcript_reader::count_unread_text(const json::value& message) {
  const auto is_unread = [](const json::value& block) {
    return text_in(block, "type").ends_with("text") && !member(block, "text").is_string();
  };
  const bool has_text_elsewhere =
      member(message, "content").is_null() && !text_in(message, "role").empty() &&
      !(text_in(message, "text") + text_in(message, "value") + text_in(message, "message")).empty();
  if (has_text_elsewhere || std::ranges::any_of(list_in(message, "content"), is_unread)) {
    ++notices_["messages have text in a field that no provider uses; it is stored, but is not "
               "searched"];
  }
}

std::vector<imported_item> transcript_reader::read(const json::object& row, std::uint64_t line) {
  const auto* list = row.contains("role") || row.contains("call_id") ? nullptr : messages_in(row);
  const bool usual_name = list == nullptr || std::exchange(first_transcript_, false);
  const auto* named = first_of(
      row, {"session", "session_id", "sessionId", "conversation_id", "thread_id", "chat_id"});
  // Only a request body's own `session` comes before the caller's.
  if (session_ && (list == nullptr || !row.contains("session"))) {
    named = nullptr;
  }
  const auto row_time = time_in(row);
  json::object fields{{"kind", "message"}, {"format", format_.value_or(format_shown_by(row))}};
  fields["session"] =
      named != nullptr
          ? (named->is_number() ? json::value(write_json(*named)) : *named)
          : json::value(session_.value_or(usual_name ? stem_ : fmt::format("{}:{}", stem_, line)));
  const auto blank = unwrap(from_json<imported_item>(json::value(std::move(fields))));

  std::vector<imported_item> items;
  const auto add = [&](const json::value& message, bool is_system) {
    begun_ = is_system ? begun_ : blank.with.session;
    items.push_back(blank);
    items.back().message = message;
    const auto own_time =
        list != nullptr && message.is_object() ? time_in(message.get_object()) : std::nullopt;
    items.back().with.time = own_time ? own_time : row_time;
    count_unread_text(message);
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
