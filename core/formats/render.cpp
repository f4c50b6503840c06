#include "core/base/failure.hpp"
#include "core/base/text.hpp"
#include "core/formats/rules.hpp"

#include <memactor/json.hpp>

#include <utility>

namespace memactor::detail {
namespace {

namespace json = boost::json;
using enum message_format;

json::object as_arguments(const std::string& text, std::string_view key_for_text) {
  auto parsed = parse_json(text);
  if (parsed && parsed->is_object()) {
    return std::move(parsed->get_object());
  }
  return text.empty() && key_for_text == "input" ? json::object()
                                                 : json::object{{key_for_text, text}};
}

bool is_failure(const part& result) {
  const auto* flag = value_at(result.raw, "is_error");
  return flag != nullptr && *flag == true;
}

std::string url_of(const part& media) {
  return media.text.empty() ? media.url
                            : fmt::format("data:{};base64,{}", media.media_type, media.text);
}

/// Writes one message in one format. Blocks that are the format's own and unchanged stay as they
/// are.
class renderer {
public:
  renderer(message_format format, const message& parsed)
      : format_(format), parsed_(parsed),
        native_(parsed.format == format && !parsed.original.is_null()) {}

  std::vector<json::value> run() {
    for (const auto& each : parsed_.parts) {
      add(each);
    }
    flush();
    return std::move(out_);
  }

private:
  bool separates_tools() const { return format_ == openai || format_ == openai_responses; }
  bool is_own(const part& each) const { return native_ && !each.raw.is_null(); }

  void add(const part& each) {
    if (is_own(each) && !each.field.empty()) {
      add_field(each);
    } else if (each.kind == part_kind::result && separates_tools()) {
      out_.push_back(block_of(each));
      // A converted result holds only text here, so its images follow in a user message.
      for (const auto& inner : is_own(each) ? std::vector<part>() : each.inner) {
        add(inner);
      }
    } else if (each.kind == part_kind::call && format_ == openai) {
      list_in_field("tool_calls").push_back(call_of(each));
    } else if (format_ == openai_responses && (each.kind == part_kind::call || is_item(each))) {
      flush();
      out_.push_back(block_of(each));
    } else if (auto block = block_of(each); !block.is_null()) {
      blocks_.push_back(std::move(block));
      only_text_ = only_text_ && each.kind == part_kind::text && !is_own(each);
    }
  }

  /// Whether it is a whole item of the Responses API, and no part of a message.
  bool is_item(const part& each) const {
    const auto type = string_at(parsed_.original, "type");
    return is_own(each) && type != "message" &&
           (!type.empty() || (value_at(parsed_.original, "id") != nullptr &&
                              value_at(parsed_.original, "role") == nullptr));
  }

  json::array& list_in_field(std::string_view field) {
    return fields_.emplace(field, json::array()).first->value().as_array();
  }

  void add_field(const part& each) {
    if (each.field == "tool_calls" || each.field == "thinking_blocks") {
      list_in_field(each.field).push_back(each.raw);
    } else {
      fields_[each.field] = each.raw;
    }
  }

  /// Null for what the format cannot carry.
  json::value block_of(const part& each) const {
    if (is_own(each)) {
      return each.raw;
    }
    switch (each.kind) {
    case part_kind::other:
      return each.rule != nullptr && each.rule->portable ? block_of({.text = each.text}) : nullptr;
    case part_kind::text: {
      const bool is_blank =
          rules_of(format_).refuses_blank_text ? trimmed(each.text).empty() : each.text.empty();
      return is_blank ? json::value() : text_block(each.text);
    }
    case part_kind::image: return image_block(each);
    case part_kind::file: return text_block("[a file that this format cannot carry]");
    case part_kind::call: return call_of(each);
    case part_kind::result: return result_of(each);
    case part_kind::reasoning: break;
    }
    return nullptr;
  }

  json::value text_block(const std::string& text) const {
    if (format_ == gemini) {
      return json::object{{"text", text}};
    }
    const auto* type = format_ != openai_responses               ? "text"
                       : parsed_.role == message_role::assistant ? "output_text"
                                                                 : "input_text";
    json::object block{{"type", type}, {"text", text}};
    if (format_ == openai_responses && parsed_.role == message_role::assistant) {
      block["annotations"] = json::array();
    }
    return block;
  }

  json::value image_block(const part& image) const {
    const bool inlined = !image.text.empty();
    if (!takes_image(format_, image) || parsed_.role == message_role::system ||
        (parsed_.role == message_role::assistant && format_ != gemini)) {
      return text_block("[an image that this format cannot carry]");
    }
    switch (format_) {
    case openai:
      return json::object{{"type", "image_url"},
                          {"image_url", json::object{{"url", url_of(image)}}}};
    case openai_responses:
      return json::object{
          {"type", "input_image"}, {"image_url", url_of(image)}, {"detail", "auto"}};
    case anthropic:
      return json::object{{"type", "image"},
                          {"source", inlined ? json::object{{"type", "base64"},
                                                            {"media_type", image.media_type},
                                                            {"data", image.text}}
                                             : json::object{{"type", "url"}, {"url", image.url}}}};
    case ai_sdk:
      return json::object{{"type", "file"},
                          {"mediaType", image.media_type.empty() ? "image/*" : image.media_type},
                          {"data", inlined ? image.text : image.url}};
    case gemini: break;
    }
    const auto type = image.media_type.empty() ? "image/jpeg" : image.media_type;
    return json::object{
        {inlined ? "inlineData" : "fileData",
         json::object{{"mimeType", type},
                      {inlined ? "data" : "fileUri", inlined ? image.text : image.url}}}};
  }

  json::value call_of(const part& call) const {
    const auto arguments = call.text.empty() ? "{}" : call.text;
    // A provider's built-in tool has a type and no name.
    const std::string name(call.name.empty() ? string_at(call.raw, "type") : call.name);
    switch (format_) {
    case openai:
      return json::object{{"id", call.call_id},
                          {"type", "function"},
                          {"function", json::object{{"name", name}, {"arguments", arguments}}}};
    case openai_responses:
      return json::object{{"type", "function_call"},
                          {"call_id", call.call_id},
                          {"name", name},
                          {"arguments", arguments}};
    case anthropic:
      return json::object{{"type", "tool_use"},
                          {"id", call.call_id},
                          {"name", name},
                          {"input", as_arguments(call.text, "input")}};
    case ai_sdk:
      return json::object{{"type", "tool-call"},
                          {"toolCallId", call.call_id},
                          {"toolName", name},
                          {"input", as_arguments(call.text, "input")}};
    case gemini: break;
    }
    // Gemini wants a signature on each step, and has this value for calls that another model made.
    return json::object{{"functionCall", json::object{{"id", call.call_id},
                                                      {"name", name},
                                                      {"args", as_arguments(call.text, "input")}}},
                        {"thoughtSignature", "skip_thought_signature_validator"}};
  }

  json::value result_of(const part& result) const {
    switch (format_) {
    case openai:
      return json::object{
          {"role", "tool"}, {"tool_call_id", result.call_id}, {"content", result.text}};
    case openai_responses:
      return json::object{
          {"type", "function_call_output"}, {"call_id", result.call_id}, {"output", result.text}};
    case anthropic: return anthropic_result(result);
    case ai_sdk:
      return json::object{
          {"type", "tool-result"},
          {"toolCallId", result.call_id},
          {"toolName", result.name},
          {"output", json::object{{"type", is_failure(result) ? "error-text" : "text"},
                                  {"value", result.text}}}};
    case gemini: break;
    }
    json::object answer{{"name", result.name}, {"response", as_arguments(result.text, "output")}};
    if (!result.call_id.empty()) {
      answer["id"] = result.call_id;
    }
    return json::object{{"functionResponse", std::move(answer)}};
  }

  json::value anthropic_result(const part& result) const {
    json::object block{{"type", "tool_result"}, {"tool_use_id", result.call_id}};
    json::array content;
    content.push_back(block_of({.text = result.text}));
    for (const auto& inner : result.inner) {
      content.push_back(block_of(inner));
    }
    content.erase(std::remove(content.begin(), content.end(), nullptr), content.end());
    block["content"] =
        result.inner.empty() ? json::value(result.text) : json::value(std::move(content));
    return block;
  }

  std::string_view role_name() const {
    if (parsed_.role == message_role::assistant) {
      return format_ == gemini ? "model" : "assistant";
    }
    if (format_ == ai_sdk) {
      return to_string(parsed_.role);
    }
    return parsed_.role == message_role::system && separates_tools() ? "system" : "user";
  }

  bool takes_one_string(const json::object& shell) const {
    if (format_ == ai_sdk) {
      return parsed_.role == message_role::system;
    }
    // The Responses API takes an assistant's list of blocks only as an item with an id of its own.
    if (format_ == openai_responses && parsed_.role == message_role::assistant) {
      return !shell.contains("id") &&
             !std::ranges::any_of(parsed_.parts, [&](const part& each) { return is_own(each); });
    }
    return blocks_.size() == 1 && only_text_;
  }

  /// Thinking alone does not make a message.
  bool has_fields_that_speak() const { return fields_.size() > fields_.count("thinking_blocks"); }

  void flush() {
    if (blocks_.empty() && !has_fields_that_speak()) {
      return;
    }
    const bool keeps_shell = native_ && value_at(parsed_.original, "role") != nullptr &&
                             (parsed_.role != message_role::tool || !separates_tools());
    auto shell = keeps_shell ? parsed_.original.as_object() : json::object{{"role", role_name()}};
    if (format_ == gemini) {
      shell["parts"] = std::exchange(blocks_, {});
    } else if (!blocks_.empty() && takes_one_string(shell)) {
      std::string text;
      for (const auto& block : std::exchange(blocks_, {})) {
        text += fmt::format("{}{}", text.empty() ? "" : "\n\n", string_at(block, "text"));
      }
      shell["content"] = text;
    } else {
      shell["content"] = blocks_.empty() ? json::value() : json::value(std::exchange(blocks_, {}));
    }
    for (const auto* field : {"tool_calls", "function_call", "thinking_blocks"}) {
      shell.erase(field);
    }
    for (auto& member : std::exchange(fields_, {})) {
      shell[member.key()] = std::move(member.value());
    }
    out_.emplace_back(std::move(shell));
  }

  message_format format_;
  const message& parsed_;
  bool native_;
  bool only_text_ = true;
  json::array blocks_;
  /// What goes into an OpenAI message beside its `content`.
  json::object fields_;
  std::vector<json::value> out_;
};

} // namespace

std::vector<json::value> render_message(message_format format, const message& parsed) {
  if (parsed.is_verbatim_in(format) && unwrap_system(parsed.original) == nullptr) {
    return std::vector<json::value>(1, parsed.original);
  }
  return renderer(format, parsed).run();
}

json::value render_system(message_format format, const message& parsed) {
  const auto* given = parsed.format == format ? unwrap_system(parsed.original) : nullptr;
  if (given != nullptr && !parsed.edited) {
    return *given;
  }
  const auto rendered = renderer(format, parsed).run();
  if (rendered.empty() || (given != nullptr && given->is_string())) {
    return json::value(text_of(parsed));
  }
  return format == gemini ? json::value(json::object{{"parts", rendered[0].at("parts")}})
                          : rendered[0].at("content");
}

} // namespace memactor::detail
