#include "frontends/transfer/libraries/openlcm_message.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/libraries/openlcm_outputs.hpp"

#include <set>

namespace memactor::frontend {
namespace {

namespace json = boost::json;

struct block_type {
  /// The member that such a block always has.
  std::string_view member;
  bool anthropic_only = false;
};

const block_type* type_of_block(const json::value& block) {
  static const std::map<std::string, block_type> types{{"text", {"text"}},
                                                       {"image_url", {"image_url"}},
                                                       {"input_audio", {"input_audio"}},
                                                       {"file", {"file"}},
                                                       {"refusal", {"refusal"}},
                                                       {"image", {"source", true}},
                                                       {"document", {"source", true}},
                                                       {"tool_use", {"input", true}},
                                                       {"tool_result", {"tool_use_id", true}},
                                                       {"thinking", {"thinking", true}},
                                                       {"redacted_thinking", {"data", true}}};
  const auto* fields = block.if_object();
  const auto found = fields != nullptr ? types.find(text_in(*fields, "type")) : types.end();
  return found != types.end() && fields->contains(found->second.member) ? &found->second : nullptr;
}

/// OpenLCM stores a list of content blocks as JSON text. Any other JSON is someone's words.
json::value blocks_or_text(json::value content) {
  if (content.is_string() && content.get_string().starts_with("[{")) {
    if (auto parsed = parse_json(content.get_string());
        parsed && std::ranges::all_of(parsed->get_array(), [](const json::value& block) {
          return type_of_block(block) != nullptr;
        })) {
      return *std::move(parsed);
    }
  }
  return content;
}

/// Its adapters pack a turn with calls as `{"text": ..., "tool_calls": [{id, name, args}]}`.
void unpack_calls(json::object& message) {
  const auto text = text_in(message, "content");
  const auto parsed = text.starts_with('{') ? parse_json(text) : json::value();
  const auto* packed = parsed ? parsed->if_object() : nullptr;
  if (packed == nullptr || packed->size() != 2 || !packed->contains("text") ||
      !packed->contains("tool_calls") || !packed->at("tool_calls").is_array()) {
    return;
  }
  json::array calls;
  for (const auto& each : packed->at("tool_calls").get_array()) {
    const auto* call = each.if_object();
    if (call == nullptr || !call->contains("name") || !call->contains("args")) {
      return;
    }
    calls.push_back(
        json::object{{"id", text_in(*call, "id")},
                     {"type", "function"},
                     {"function", json::object{{"name", text_in(*call, "name")},
                                               {"arguments", text_in(*call, "args")}}}});
  }
  if (!calls.empty()) {
    const auto words = text_in(*packed, "text");
    message["content"] = words.empty() ? json::value() : json::value(words);
    message["tool_calls"] = std::move(calls);
  }
}

json::object provider_message(const json::object& row, database_reading& reading) {
  const auto session = text_in(row, "session_id");
  auto content = row.contains("content") ? blocks_or_text(row.at("content")) : json::value();
  restore_large_outputs(content, session, reading);
  // A large output may itself have been a list of blocks.
  json::object message{{"role", text_in(row, "role")},
                       {"content", blocks_or_text(std::move(content))}};
  if (const auto calls = text_in(row, "tool_calls"); !calls.empty()) {
    restore_large_outputs(message["tool_calls"] = unwrap(parse_json(calls)), session, reading);
  } else if (message.at("role") == "assistant") {
    unpack_calls(message);
  }
  for (const auto& [column, member] :
       {std::pair{"tool_call_id", "tool_call_id"}, std::pair{"tool_name", "name"}}) {
    if (const auto text = text_in(row, column); !text.empty()) {
      message[member] = text;
    }
  }
  return message;
}

message_format format_of(const json::object& message) {
  const auto* blocks = message.at("content").if_array();
  const bool anthropic = blocks != nullptr && !message.contains("tool_calls") &&
                         (message.at("role") == "user" || message.at("role") == "assistant") &&
                         std::ranges::any_of(*blocks, [](const json::value& block) {
                           return type_of_block(block)->anthropic_only;
                         });
  return anthropic ? message_format::anthropic : message_format::openai;
}

} // namespace

imported_item openlcm_message(const json::object& row, database_reading& reading) {
  static const std::set<std::string> roles{"system",    "developer", "user",
                                           "assistant", "tool",      "function"};
  imported_item item;
  auto message = provider_message(row, reading);
  if (const auto role = text_in(row, "role"); roles.contains(role)) {
    item.kind = item_kind::message;
    item.format = format_of(message);
    item.message = std::move(message);
  } else {
    item.content = message;
    item.with.trust = trust_level::external;
    ++reading.notices["messages with an unknown role became notes"];
  }
  if (auto source = text_in(row, "source"); !source.empty()) {
    item.with.source = std::move(source);
  }
  item.with.session = text_in(row, "session_id");
  item.with.time = time_in(row, "timestamp");
  item.with.pinned = number_in(row, "pinned") != 0;
  return item;
}

} // namespace memactor::frontend
