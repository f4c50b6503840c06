#include "core/base/failure.hpp"
#include "core/formats/message.hpp"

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
    if (each.kind == part_kind::result && separates_tools()) {
      out_.push_back(result_of(each));
      // A tool's message holds only text here, so its images follow in a user message.
      for (const auto& inner : native_ ? std::vector<part>() : each.inner) {
        add(inner);
      }
    } else if (each.kind == part_kind::call && format_ == openai) {
      calls_.push_back(block_of(each));
    } else if (format_ == openai_responses &&
               (each.kind == part_kind::call || (is_own(each) && each.raw == parsed_.original))) {
      flush();
      out_.push_back(block_of(each));
    } else if (auto block = block_of(each); !block.is_null()) {
      blocks_.push_back(std::move(block));
      only_text_ = only_text_ && each.kind == part_kind::text && !is_own(each);
    }
  }

  /// Null for what the format cannot carry.
  json::value block_of(const part& each) const {
    if (is_own(each) && !each.edited) {
      return each.raw;
    }
    switch (each.kind) {
    case part_kind::other:
    case part_kind::text: return each.text.empty() ? json::value() : text_block(each.text);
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
    return json::object{{"type", type}, {"text", text}};
  }

  json::value image_block(const part& image) const {
    const bool inlined = !image.text.empty();
    if ((!inlined && image.url.empty()) ||
        (parsed_.role == message_role::assistant && format_ != gemini)) {
      return text_block("[an image that this format cannot carry]");
    }
    switch (format_) {
    case openai:
      return json::object{{"type", "image_url"},
                          {"image_url", json::object{{"url", url_of(image)}}}};
    case openai_responses:
      return json::object{{"type", "input_image"}, {"image_url", url_of(image)}};
    case anthropic:
      return json::object{{"type", "image"},
                          {"source", inlined ? json::object{{"type", "base64"},
                                                            {"media_type", image.media_type},
                                                            {"data", image.text}}
                                             : json::object{{"type", "url"}, {"url", image.url}}}};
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
    if (is_own(call)) {
      auto block = call.raw;
      for (const auto* place : {"/function/arguments", "/arguments", "/custom/input", "/input",
                                "/functionCall/args", "/function_call/args", "/action"}) {
        json::error_code absent;
        if (auto* held = block.find_pointer(place, absent)) {
          *held = held->is_string() ? json::value(arguments) : as_arguments(arguments, "input");
          return block;
        }
      }
    }
    switch (format_) {
    case openai:
      return json::object{
          {"id", call.call_id},
          {"type", "function"},
          {"function", json::object{{"name", call.name}, {"arguments", arguments}}}};
    case openai_responses:
      return json::object{{"type", "function_call"},
                          {"call_id", call.call_id},
                          {"name", call.name},
                          {"arguments", arguments}};
    case anthropic:
      return json::object{{"type", "tool_use"},
                          {"id", call.call_id},
                          {"name", call.name},
                          {"input", as_arguments(call.text, "input")}};
    case gemini: break;
    }
    // Gemini wants a signature on each step, and has this value for calls that another model made.
    return json::object{{"functionCall", json::object{{"id", call.call_id},
                                                      {"name", call.name},
                                                      {"args", as_arguments(call.text, "input")}}},
                        {"thoughtSignature", "skip_thought_signature_validator"}};
  }

  json::value result_of(const part& result) const {
    if (is_own(result) && !result.edited) {
      return result.raw;
    }
    switch (format_) {
    case openai:
      return json::object{
          {"role", "tool"}, {"tool_call_id", result.call_id}, {"content", result.text}};
    case openai_responses: {
      const auto type = string_at(result.raw, "type");
      return json::object{{"type", type.ends_with("_output") ? type : "function_call_output"},
                          {"call_id", result.call_id},
                          {"output", result.text}};
    }
    case anthropic: return anthropic_result(result);
    case gemini: break;
    }
    json::object answer{{"name", result.name}, {"response", as_arguments(result.text, "output")}};
    if (!result.call_id.empty()) {
      answer["id"] = result.call_id;
    }
    return json::object{{"functionResponse", std::move(answer)}};
  }

  json::value anthropic_result(const part& result) const {
    auto block = is_own(result) ? result.raw.as_object() : json::object{{"type", "tool_result"}};
    block["tool_use_id"] = result.call_id;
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
    return parsed_.role == message_role::system && separates_tools() ? "system" : "user";
  }

  void flush() {
    if (blocks_.empty() && calls_.empty()) {
      return;
    }
    const bool keeps_shell = native_ && value_at(parsed_.original, "role") != nullptr &&
                             (parsed_.role != message_role::tool || !separates_tools());
    auto shell = keeps_shell ? parsed_.original.as_object() : json::object{{"role", role_name()}};
    if (format_ == gemini) {
      shell["parts"] = std::exchange(blocks_, {});
    } else if (blocks_.size() == 1 && only_text_) {
      shell["content"] = std::exchange(blocks_, {}).at(0).at("text");
    } else {
      shell["content"] = blocks_.empty() ? json::value() : json::value(std::exchange(blocks_, {}));
    }
    shell.erase("tool_calls");
    if (!calls_.empty()) {
      shell["tool_calls"] = std::exchange(calls_, {});
    }
    out_.emplace_back(std::move(shell));
  }

  message_format format_;
  const message& parsed_;
  bool native_;
  bool only_text_ = true;
  json::array blocks_;
  json::array calls_;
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
