#include "core/base/failure.hpp"
#include "core/base/text.hpp"
#include "core/formats/blocks.hpp"

#include "core/formats/ai_sdk.hpp"
#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

namespace json = boost::json;

std::string json_text(const json::value* value) {
  if (value == nullptr) {
    return "";
  }
  return value->is_string() ? std::string(value->get_string()) : write_json(*value);
}

const block_rule* rule_of_block(message_format format, const json::value& block) {
  if (format == message_format::gemini) {
    const auto blocks = rules_of(format).blocks;
    const auto found = std::ranges::find_if(blocks, [&](const block_rule& rule) {
      return value_in_either_case(block, rule.type) != nullptr;
    });
    return found == blocks.end() ? nullptr : &*found;
  }
  auto type = string_at(block, "type");
  if (format == message_format::openai && value_at(block, "role") != nullptr) {
    type = "tool";
  } else if (format == message_format::openai && value_at(block, "function") != nullptr) {
    type = "function";
  } else if (format == message_format::openai_responses && type.empty() &&
             value_at(block, "id") != nullptr) {
    type = "item_reference";
  }
  if (const auto* own = rule_for(format, type)) {
    return own;
  }
  // Clients mix up the providers' names for text, and a message may hold another's calls.
  if (type == "input_text" || type == "output_text") {
    return rule_for(format, "text");
  }
  const bool is_anthropic_pair = type == "tool_use" || type == "tool_result";
  return is_anthropic_pair ? rule_for(message_format::anthropic, type) : nullptr;
}

/// A block of an unknown type may still show that it is one of a pair.
void read_unknown(const json::value& block, part& read) {
  read.call_id = string_at(block, "call_id");
  if (!read.call_id.empty()) {
    const bool is_result = string_at(block, "type").ends_with("_output");
    read.kind = is_result ? part_kind::result : part_kind::call;
  }
  gather_contents(block, read);
}

std::string_view tool_name_in(const json::value& fields) {
  return string_at(fields, value_at(fields, "toolName") != nullptr ? "toolName" : "name");
}

void read_call(const json::value& fields, part& call) {
  call.name = tool_name_in(fields);
  if (!call.rule->body.empty()) {
    call.text = json_text(value_at(fields, call.rule->body));
    return;
  }
  json::object arguments;
  for (const auto& [key, value] : fields.as_object()) {
    if (!is_opaque_field(key)) {
      arguments[key] = value;
    }
  }
  call.text = write_json(arguments);
}

void read_result(message_format format, const json::value& fields, part& result) {
  result.name = tool_name_in(fields);
  const auto* body = value_at(fields, result.rule->body);
  if (format == message_format::ai_sdk && body != nullptr) {
    read_ai_sdk_output(*body, result);
    return;
  }
  if (format == message_format::gemini) {
    const bool is_wrapped_text =
        body != nullptr && body->is_object() && body->get_object().size() == 1;
    const auto* output = is_wrapped_text ? value_at(*body, "output") : nullptr;
    result.text = json_text(output != nullptr ? output : body);
    body = value_at(fields, "parts");
  } else if (body != nullptr && !body->is_array()) {
    result.text = json_text(body);
    return;
  } else if (result.rule->body.empty()) {
    body = &fields;
  }
  if (body != nullptr) {
    gather_contents(*body, result);
  }
}

std::vector<part> content_parts(message_format format, const json::value* content) {
  std::vector<part> parts;
  if (content != nullptr && content->is_string()) {
    parts.push_back({.text = json_text(content)});
  } else if (content != nullptr && content->is_array()) {
    for (const auto& block : content->get_array()) {
      parts.push_back(parse_block(format, block));
    }
  } else if (content != nullptr) {
    invalid("a message's 'content' must be text, a list or null");
  }
  return parts;
}

/// A model's turn that was blocked or cut off has no parts.
std::vector<part> gemini_parts(const json::value& content) {
  const auto* blocks = value_at(content, "parts");
  const bool has_other_content =
      value_at(content, "content") != nullptr || value_at(content, "role") == nullptr;
  if (blocks != nullptr ? !blocks->is_array() : has_other_content) {
    invalid("a gemini message needs a list in 'parts'");
  }
  return content_parts(message_format::gemini, blocks);
}

message_role role_named(message_format format, std::string_view name) {
  const bool gemini = format == message_format::gemini;
  if (name == "user" || (gemini && (name.empty() || name == "function"))) {
    return message_role::user;
  }
  if (name == (gemini ? "model" : "assistant")) {
    return message_role::assistant;
  }
  if (!gemini && (name == "system" || name == "developer")) {
    return message_role::system;
  }
  if ((format == message_format::openai && (name == "tool" || name == "function")) ||
      (format == message_format::ai_sdk && name == "tool")) {
    return message_role::tool;
  }
  invalid("{} is not a 'role' of the {} format", quoted(name), to_string(format));
}

/// What a Chat Completions message holds beside its `content`.
void read_openai_fields(const json::value& given, message& parsed) {
  for (const std::string_view field : {"thinking_blocks", "tool_calls"}) {
    const auto* list = value_at(given, field);
    if (list == nullptr || !list->is_array()) {
      if (list != nullptr && field == "tool_calls") {
        invalid("'tool_calls' must be a list");
      }
      continue;
    }
    for (const auto& block : list->get_array()) {
      auto& added = parsed.parts.emplace_back(parse_block(parsed.format, block));
      added.field = field;
      added.kind = field == "tool_calls" ? part_kind::call : part_kind::reasoning;
      added.call_id = string_at(block, "id");
    }
  }
  if (const auto* call = value_at(given, "function_call"); call != nullptr && call->is_object()) {
    auto& added = parsed.parts.emplace_back(part{.kind = part_kind::call,
                                                 .raw = *call,
                                                 .rule = rule_for(parsed.format, "function_call"),
                                                 .field = "function_call"});
    read_call(*call, added);
  }
  for (const std::string_view field : {"refusal", "audio"}) {
    if (const auto* held = value_at(given, field); held != nullptr && *held != "") {
      const auto text =
          held->is_string() ? json_text(held) : std::string(string_at(*held, "transcript"));
      static constexpr block_rule spoken{.type = "", .portable = true};
      parsed.parts.push_back(
          {.kind = part_kind::other, .text = text, .raw = *held, .rule = &spoken, .field = field});
    }
  }
}

} // namespace

const json::value* value_at(const json::value& object, std::string_view key) {
  const auto* found = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return found != nullptr && !found->is_null() ? found : nullptr;
}

std::string_view string_at(const json::value& object, std::string_view key) {
  const auto* found = value_at(object, key);
  return found != nullptr && found->is_string() ? std::string_view(found->get_string()) : "";
}

json::value wrap_system(const json::value& system) { return json::object{{"system", system}}; }

const json::value* unwrap_system(const json::value& stored) {
  return stored.is_object() && stored.get_object().size() == 1 ? value_at(stored, "system")
                                                               : nullptr;
}

part parse_block(message_format format, const json::value& block) {
  if (block.is_string()) {
    return {.text = json_text(&block)};
  }
  part read = as_attachment(block).value_or(part{.kind = part_kind::other});
  read.raw = block;
  read.rule = rule_of_block(format, block);
  if (read.kind != part_kind::other) {
    gather_labels(block, read);
    return read;
  }
  if (read.rule == nullptr) {
    read_unknown(block, read);
    return read;
  }
  const auto& fields = fields_of(format, *read.rule, block);
  read.call_id = string_at(fields, read.rule->id_field);
  if (read.call_id.empty() && read.rule->paired != pairing::none) {
    read.call_id = string_at(block, read.rule->id_field);
  }
  read.kind = read.rule->kind;
  // The provider runs some of these itself, and then gives them no id.
  const bool lacks_id = format == message_format::openai_responses && read.call_id.empty() &&
                        read.rule->type.starts_with("tool_search");
  if (const auto* thought = value_at(block, "thought"); thought != nullptr && *thought == true) {
    read.kind = read.kind == part_kind::text ? part_kind::reasoning : read.kind;
  }
  if (read.kind == part_kind::text) {
    read.text = string_at(block, "text");
    gather_labels(block, read);
  } else if (read.kind == part_kind::call && !lacks_id) {
    read_call(fields, read);
  } else if (read.kind == part_kind::result && !lacks_id) {
    if (const auto id = string_at(block, "call_id"); !id.empty()) {
      read.call_id = id;
    }
    read_result(format, fields, read);
  } else if (read.kind == part_kind::reasoning) {
    gather_contents(block, read);
  } else {
    read.kind = part_kind::other;
    gather_contents(block, read);
  }
  return read;
}

message parse_message(message_format format, json::value json) {
  if (!json.is_object()) {
    invalid("a message must be an object");
  }
  message parsed{format};
  const auto type = string_at(json, "type");
  const bool is_item =
      format == message_format::openai_responses && type != "message" &&
      (!type.empty() || (value_at(json, "role") == nullptr && value_at(json, "id") != nullptr));
  if (const auto* system = unwrap_system(json)) {
    parsed.role = message_role::system;
    const auto typed = format == message_format::gemini ? message_format::anthropic : format;
    parsed.parts = system->is_object() ? gemini_parts(*system) : content_parts(typed, system);
  } else if (is_item) {
    parsed.role = message_role::assistant;
    parsed.parts = {parse_block(format, json)};
  } else {
    parsed.role = role_named(format, string_at(json, "role"));
    if (parsed.role == message_role::tool && format == message_format::openai) {
      parsed.parts = {parse_block(format, json)};
    } else if (format == message_format::gemini) {
      parsed.parts = gemini_parts(json);
    } else {
      parsed.parts = content_parts(format, value_at(json, "content"));
    }
    if (format == message_format::ai_sdk && parsed.role == message_role::assistant) {
      keep_provider_runs_whole(parsed);
    }
    if (format == message_format::openai && parsed.role != message_role::tool) {
      if (parsed.has(part_kind::call) || parsed.has(part_kind::result)) {
        invalid("this is not a message of the openai format; it looks like the 'format' anthropic");
      }
      if (value_at(json, "parts") != nullptr) {
        invalid("this is not a message of the openai format; it looks like the 'format' gemini");
      }
      read_openai_fields(json, parsed);
    }
  }
  parsed.role = parsed.has(part_kind::result) ? message_role::tool : parsed.role;
  parsed.original = std::move(json);
  return parsed;
}

message text_message(message_role role, std::string text) {
  return {.role = role, .parts = {part{.text = std::move(text)}}};
}

std::string text_of(const message& parsed) {
  std::string text;
  for (const auto& each : parsed.parts) {
    const bool readable = each.kind != part_kind::image && each.kind != part_kind::file &&
                          each.kind != part_kind::reasoning;
    if (each.kind == part_kind::call || (readable && !each.text.empty())) {
      text += text.empty() ? "" : "\n";
      text +=
          each.kind == part_kind::call ? fmt::format("{}({})", each.name, each.text) : each.text;
    }
  }
  return text;
}

} // namespace memactor::detail
