// Telling a caller what in a message is not of its format.

#include "core/base/failure.hpp"
#include "core/base/text.hpp"
#include "core/formats/rules.hpp"

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// The API that a block is from, if the format would lose it. Empty otherwise.
std::string_view origin_of_block(message_format format, const json::value& block) {
  const auto type = string_at(block, "type");
  const bool is_ai_sdk = type == "tool-call" || type == "tool-result" ||
                         type.starts_with("tool-approval") ||
                         (type == "image" && value_at(block, "image") != nullptr) ||
                         (type == "file" && value_at(block, "mediaType") != nullptr);
  if (type.starts_with("tool-") &&
      (value_at(block, "args") != nullptr || value_at(block, "result") != nullptr)) {
    return "a message of the AI SDK before its version 5";
  }
  if (is_ai_sdk && format != message_format::ai_sdk) {
    return "the Vercel AI SDK's messages, whose format is ai_sdk";
  }
  if (type.empty() && block.is_object()) {
    for (const auto* key : {"toolUse", "toolResult", "reasoningContent"}) {
      if (value_at(block, key) != nullptr) {
        return "Amazon Bedrock's Converse messages";
      }
    }
  }
  if (format != message_format::anthropic && (type == "tool_use" || type == "tool_result")) {
    return "the anthropic format";
  }
  const bool lacks_openai_blocks =
      format == message_format::anthropic || format == message_format::ai_sdk;
  if (lacks_openai_blocks && type == "image_url") {
    return "the openai format";
  }
  if (lacks_openai_blocks && type.starts_with("input_")) {
    return "the openai_responses format";
  }
  return "";
}

std::string_view origin_of_message(const message& parsed) {
  const auto& given = parsed.original;
  if (parsed.format != message_format::openai &&
      (value_at(given, "tool_calls") != nullptr || value_at(given, "tool_call_id") != nullptr)) {
    return "the openai format";
  }
  if (parsed.format != message_format::gemini && value_at(given, "parts") != nullptr) {
    return parsed.format == message_format::ai_sdk
               ? "the gemini format, or a UIMessage, which needs convertToModelMessages"
               : "the gemini format";
  }
  if (const auto* content = value_at(given, "content"); content != nullptr && content->is_array()) {
    for (const auto& block : content->get_array()) {
      if (const auto origin = origin_of_block(parsed.format, block); !origin.empty()) {
        return origin;
      }
    }
  }
  return "";
}

} // namespace

void refuse_other_formats(const message& parsed) {
  if (const auto origin = origin_of_message(parsed); !origin.empty()) {
    invalid("this is not a message of the {} format; it looks like {}", to_string(parsed.format),
            origin);
  }
}

std::vector<std::string> unknown_types(const message& parsed) {
  std::vector<std::string> types;
  for (const auto& each : parsed.parts) {
    if (each.rule != nullptr || !each.raw.is_object() || each.raw.get_object().empty()) {
      continue;
    }
    auto type = string_at(each.raw, "type");
    for (const auto& member : each.raw.get_object()) {
      type = type.empty() && !member.value().is_null() ? std::string_view(member.key()) : type;
    }
    types.emplace_back(type);
  }
  return types;
}

} // namespace memactor::detail
