#include "tests/support/prompt_rules.hpp"

#include <set>
#include <utility>

namespace {

namespace json = boost::json;
using id_set = std::multiset<std::string>;

std::string field(const json::value& holder, std::string_view key) {
  const auto* found = holder.as_object().if_contains(key);
  return found != nullptr && found->is_string() ? std::string(found->get_string()) : "";
}

json::array list(const json::value& holder, std::string_view key) {
  const auto* found = holder.as_object().if_contains(key);
  return found != nullptr && found->is_array() ? found->get_array() : json::array();
}

bool settles(id_set& open, const std::string& id) { return !open.extract(id).empty(); }

std::string check_openai(const json::array& messages) {
  id_set open;
  for (const auto& message : messages) {
    if (field(message, "role") == "tool") {
      if (!settles(open, field(message, "tool_call_id"))) {
        return "a result without its call";
      }
      continue;
    }
    if (!open.empty()) {
      return "a call without its result";
    }
    for (const auto& call : list(message, "tool_calls")) {
      open.insert(field(call, "id"));
    }
    if (open.empty() &&
        (!message.as_object().contains("content") || message.at("content").is_null())) {
      return "a message without content";
    }
  }
  return open.empty() ? "" : "a call without its result";
}

std::string check_responses(const json::array& items) {
  id_set open;
  bool after_reasoning = false;
  for (const auto& item : items) {
    const auto type = field(item, "type");
    if (after_reasoning && type != "function_call" && field(item, "role") != "assistant") {
      return "reasoning without the item that follows it";
    }
    after_reasoning = type == "reasoning";
    if (type == "function_call") {
      open.insert(field(item, "call_id"));
    } else if (type == "function_call_output" && !settles(open, field(item, "call_id"))) {
      return "a result without its call";
    }
  }
  return open.empty() && !after_reasoning ? "" : "an unfinished turn";
}

std::string check_anthropic(const json::array& messages) {
  id_set open;
  std::string previous;
  for (const auto& message : messages) {
    const auto role = field(message, "role");
    const auto blocks = list(message, "content");
    if ((previous.empty() && role != "user") || (role == previous && role != "system")) {
      return "roles that do not start with the user and alternate";
    }
    if (blocks.empty() && field(message, "content").empty()) {
      return "an empty message";
    }
    previous = role;
    auto owed = std::exchange(open, {});
    for (const auto& block : blocks) {
      const auto type = field(block, "type");
      if (type == "tool_result" ? !settles(owed, field(block, "tool_use_id")) : !owed.empty()) {
        return "results that are not first, or have no call";
      }
      if (type == "tool_use") {
        open.insert(field(block, "id"));
      }
    }
    if (!owed.empty()) {
      return "a call without its result";
    }
  }
  return open.empty() ? "" : "a call without its result";
}

std::string check_gemini(const json::array& messages) {
  std::size_t owed = 0;
  std::string previous;
  for (const auto& message : messages) {
    const auto role = field(message, "role");
    std::size_t calls = 0;
    std::size_t responses = 0;
    for (const auto& part : list(message, "parts")) {
      calls += part.as_object().count("functionCall");
      if (const auto* answer = part.as_object().if_contains("functionResponse")) {
        responses +=
            answer->at("response").is_object() && !field(*answer, "name").empty() ? 1 : 100;
      }
    }
    if ((role != "user" && role != "model") || (calls > 0 && previous != "user") ||
        responses != std::exchange(owed, calls)) {
      return "a turn that is out of place";
    }
    previous = role;
  }
  return owed == 0 ? "" : "a call without its result";
}

std::string check_ai_sdk(const json::array& messages) {
  id_set open;
  for (const auto& message : messages) {
    const auto role = field(message, "role");
    if (role != "tool" && !open.empty()) {
      return "a call without its result";
    }
    if (role == "system" && !message.at("content").is_string()) {
      return "a system message that is no string";
    }
    for (const auto& part : list(message, "content")) {
      const auto type = field(part, "type");
      if (role == "tool" && !type.starts_with("tool-approval") &&
          (field(part, "toolName").empty() || !settles(open, field(part, "toolCallId")))) {
        return "a result without its call";
      }
      if (type == "tool-call" && !part.as_object().contains("providerExecuted")) {
        open.insert(field(part, "toolCallId"));
      }
    }
  }
  return open.empty() ? "" : "a call without its result";
}

} // namespace

std::string broken_rule(std::string_view format, const json::array& messages) {
  return (format == "openai"      ? check_openai
          : format == "anthropic" ? check_anthropic
          : format == "gemini"    ? check_gemini
          : format == "ai_sdk"    ? check_ai_sdk
                                  : check_responses)(messages);
}
