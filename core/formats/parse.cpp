#include "core/base/crypto.hpp"
#include "core/base/failure.hpp"
#include "core/base/text.hpp"
#include "core/formats/message.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

namespace json = boost::json;

std::string text_at(const json::value& object, std::string_view key) {
  return std::string(string_at(object, key));
}

/// Gemini's REST API writes camelCase, and its Python SDK snake_case.
const json::value* either_at(const json::value& object, std::string_view key,
                             std::string_view other) {
  const auto* found = value_at(object, key);
  return found != nullptr ? found : value_at(object, other);
}

std::string json_text(const json::value* value) {
  return value == nullptr     ? ""
         : value->is_string() ? std::string(value->get_string())
                              : write_json(*value);
}

part media_at_url(part_kind kind, std::string_view url) {
  constexpr std::string_view scheme = "data:";
  constexpr std::string_view marker = ";base64,";
  const auto split = url.starts_with(scheme) ? url.find(marker) : std::string_view::npos;
  if (split == std::string_view::npos) {
    return {.kind = kind, .url = std::string(url)};
  }
  return {.kind = kind,
          .text = std::string(url.substr(split + marker.size())),
          .media_type = std::string(url.substr(scheme.size(), split - scheme.size()))};
}

std::vector<part> content_parts(const json::value* content);

part result_part(std::string call_id, std::string name, const json::value* content) {
  part result{.kind = part_kind::result, .call_id = std::move(call_id), .name = std::move(name)};
  if (content != nullptr && !content->is_array()) {
    result.text = json_text(content);
    return result;
  }
  for (auto& each : content_parts(content)) {
    if (each.kind == part_kind::text) {
      result.text += (result.text.empty() ? "" : "\n") + each.text;
    } else {
      result.inner.push_back(std::move(each));
    }
  }
  return result;
}

/// The content blocks of OpenAI and Anthropic, whose type names do not clash.
part typed_block(const json::value& block) {
  const auto type = string_at(block, "type");
  if (block.is_string() || type == "text" || type == "input_text" || type == "output_text") {
    return {.text = block.is_string() ? json_text(&block) : text_at(block, "text")};
  }
  if (const auto* url = value_at(block, "image_url")) {
    return media_at_url(part_kind::image, url->is_string() ? std::string_view(url->get_string())
                                                           : string_at(*url, "url"));
  }
  if (const auto* source = value_at(block, "source");
      source != nullptr && (type == "image" || type == "document")) {
    if (string_at(*source, "type") == "text") {
      return {.kind = part_kind::other, .text = text_at(*source, "data")};
    }
    return {.kind = type == "image" ? part_kind::image : part_kind::file,
            .text = text_at(*source, "data"),
            .media_type = text_at(*source, "media_type"),
            .url = text_at(*source, "url")};
  }
  if (type == "file" || type == "input_file" || type == "input_image") {
    const auto* file = value_at(block, "file");
    return media_at_url(type == "input_image" ? part_kind::image : part_kind::file,
                        string_at(file != nullptr ? *file : block, "file_data"));
  }
  if (type == "tool_use") {
    return {.kind = part_kind::call,
            .text = json_text(value_at(block, "input")),
            .call_id = text_at(block, "id"),
            .name = text_at(block, "name")};
  }
  if (type == "tool_result") {
    return result_part(text_at(block, "tool_use_id"), "", value_at(block, "content"));
  }
  return {.kind = type == "thinking" || type == "redacted_thinking" ? part_kind::reasoning
                                                                    : part_kind::other};
}

std::vector<part> content_parts(const json::value* content) {
  std::vector<part> parts;
  if (content != nullptr && content->is_string()) {
    parts.push_back({.text = json_text(content)});
  } else if (content != nullptr && content->is_array()) {
    for (const auto& block : content->get_array()) {
      parts.push_back(typed_block(block));
      parts.back().raw = block;
    }
  } else if (content != nullptr) {
    invalid("a message's 'content' must be text, a list or null");
  }
  return parts;
}

part gemini_part(const json::value& block) {
  if (const auto* call = either_at(block, "functionCall", "function_call")) {
    return {.kind = part_kind::call,
            .text = json_text(value_at(*call, "args")),
            .call_id = text_at(*call, "id"),
            .name = text_at(*call, "name")};
  }
  if (const auto* answer = either_at(block, "functionResponse", "function_response")) {
    const auto* response = value_at(*answer, "response");
    const auto* output =
        response != nullptr && response->is_object() && response->get_object().size() == 1
            ? value_at(*response, "output")
            : nullptr;
    return {.kind = part_kind::result,
            .text = json_text(output != nullptr ? output : response),
            .call_id = text_at(*answer, "id"),
            .name = text_at(*answer, "name")};
  }
  const auto* media = either_at(block, "inlineData", "inline_data");
  media = media != nullptr ? media : either_at(block, "fileData", "file_data");
  if (media != nullptr) {
    auto type = json_text(either_at(*media, "mimeType", "mime_type"));
    return {.kind = type.starts_with("image/") ? part_kind::image : part_kind::file,
            .text = text_at(*media, "data"),
            .media_type = type,
            .url = json_text(either_at(*media, "fileUri", "file_uri"))};
  }
  if (const auto* thought = value_at(block, "thought"); thought != nullptr && *thought == true) {
    return {.kind = part_kind::reasoning};
  }
  return {.kind = value_at(block, "text") != nullptr ? part_kind::text : part_kind::other,
          .text = text_at(block, "text")};
}

std::vector<part> gemini_parts(const json::value& content) {
  const auto* blocks = value_at(content, "parts");
  if (blocks == nullptr || !blocks->is_array()) {
    invalid("a gemini message needs a list in 'parts'");
  }
  std::vector<part> parts;
  for (const auto& block : blocks->get_array()) {
    parts.push_back(gemini_part(block));
    parts.back().raw = block;
  }
  return parts;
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
  if (format == message_format::openai && (name == "tool" || name == "function")) {
    return message_role::tool;
  }
  invalid("{} is not a 'role' of the {} format", quoted(name), to_string(format));
}

void read_openai_extras(const json::value& given, message& parsed) {
  if (parsed.role == message_role::tool) {
    parsed.parts.push_back(result_part(text_at(given, "tool_call_id"), text_at(given, "name"),
                                       value_at(given, "content")));
  }
  const auto* calls = value_at(given, "tool_calls");
  if (calls != nullptr && !calls->is_array()) {
    invalid("'tool_calls' must be a list");
  }
  static const json::array none;
  for (const auto& call : calls != nullptr ? calls->get_array() : none) {
    const auto* function = either_at(call, "function", "custom");
    const auto& named = function != nullptr ? *function : call;
    parsed.parts.push_back({.kind = part_kind::call,
                            .text = json_text(either_at(named, "arguments", "input")),
                            .call_id = text_at(call, "id"),
                            .name = text_at(named, "name"),
                            .raw = call});
  }
}

/// An item of the Responses API that is not a message.
void read_response_item(const json::value& item, message& parsed) {
  const auto type = string_at(item, "type");
  const auto call_id = text_at(item, "call_id");
  part only{.kind = type == "reasoning" ? part_kind::reasoning : part_kind::other};
  if (!call_id.empty() && type.ends_with("_output")) {
    only = result_part(call_id, "", value_at(item, "output"));
  } else if (!call_id.empty()) {
    const auto* arguments = either_at(item, "arguments", "input");
    only = {.kind = part_kind::call,
            .text = json_text(arguments != nullptr ? arguments : value_at(item, "action")),
            .call_id = call_id,
            .name = text_at(item, "name")};
  }
  only.raw = item;
  parsed.role = message_role::assistant;
  parsed.parts = {std::move(only)};
}

bool is_noise(const json::key_value_pair& member) {
  return member.value().is_null() || member.key() == "cache_control";
}

/// Clients turn text into a list of one block in order to put a cache mark on it.
const json::value& plain_content(const json::value& content) {
  const auto* only = content.is_array() && content.get_array().size() == 1
                         ? &content.get_array().front()
                         : nullptr;
  const bool wraps = only != nullptr && string_at(*only, "type") == "text" &&
                     value_at(*only, "text") != nullptr &&
                     std::ranges::count_if(only->get_object(), std::not_fn(is_noise)) == 2;
  return wraps ? only->at("text") : content;
}

/// It is stored, so it must never change. An object's members are summed, which ignores their
/// order.
std::uint64_t shape_hash(const json::value& value) {
  if (const auto* text = value.if_string()) {
    return quick_hash(*text, 1);
  }
  if (!value.is_structured()) {
    return quick_hash(write_json(value), 2);
  }
  std::uint64_t hash = 0;
  if (const auto* array = value.if_array()) {
    for (const auto& element : *array) {
      hash = quick_hash(",", hash + shape_hash(element));
    }
    return quick_hash("[]", hash);
  }
  for (const auto& member : value.get_object()) {
    hash += is_noise(member)
                ? 0
                : quick_hash(member.key(),
                             shape_hash(member.key() == "content" ? plain_content(member.value())
                                                                  : member.value()));
  }
  return quick_hash("{}", hash);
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

message parse_message(message_format format, json::value json) {
  if (!json.is_object()) {
    invalid("a message must be an object");
  }
  message parsed{format};
  const auto type = string_at(json, "type");
  if (const auto* system = unwrap_system(json)) {
    parsed.role = message_role::system;
    parsed.parts = system->is_object() ? gemini_parts(*system) : content_parts(system);
  } else if (format == message_format::openai_responses && !type.empty() && type != "message") {
    read_response_item(json, parsed);
  } else {
    parsed.role = role_named(format, string_at(json, "role"));
    if (parsed.role != message_role::tool) {
      parsed.parts = format == message_format::gemini ? gemini_parts(json)
                                                      : content_parts(value_at(json, "content"));
    }
    if (format == message_format::openai) {
      if (parsed.has(part_kind::call) || parsed.has(part_kind::result) ||
          value_at(json, "parts") != nullptr) {
        invalid("this is not a message of the openai format; name its 'format'");
      }
      read_openai_extras(json, parsed);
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
    const bool readable = each.kind != part_kind::image && each.kind != part_kind::file;
    if (each.kind == part_kind::call || (readable && !each.text.empty())) {
      text += text.empty() ? "" : "\n";
      text +=
          each.kind == part_kind::call ? fmt::format("{}({})", each.name, each.text) : each.text;
    }
  }
  return text;
}

std::uint64_t fingerprint_of(const json::value& json) { return shape_hash(json) | 1U; }

} // namespace memactor::detail
