#include "core/formats/blocks.hpp"

#include "core/base/text.hpp"

#include "core/formats/ai_sdk.hpp"
#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

namespace json = boost::json;

/// A string this long without a space or a brace is encoded data.
constexpr std::size_t min_encoded_bytes = 2000;
/// Beside a shortened text, only other texts above this are cut too.
constexpr std::size_t max_kept_sibling_bytes = 80;
/// A blank image of one pixel, for a screenshot that cannot be left out.
constexpr std::string_view blank_png =
    "data:image/"
    "png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==";

std::string string_in_either_case(const json::value& object, std::string_view key) {
  const auto* found = value_in_either_case(object, key);
  return found != nullptr && found->is_string() ? std::string(found->get_string()) : "";
}

std::optional<part> gemini_attachment(const json::value& block) {
  const auto* media = value_in_either_case(block, "inline_data");
  if (media == nullptr) {
    media = value_in_either_case(block, "file_data");
  }
  if (media == nullptr || !media->is_object()) {
    return std::nullopt;
  }
  const auto type = string_in_either_case(*media, "mime_type");
  return part{.kind = type.starts_with("image/") ? part_kind::image : part_kind::file,
              .text = std::string(string_at(*media, "data")),
              .media_type = type,
              .url = string_in_either_case(*media, "file_uri")};
}

part openai_file(const json::value& block) {
  for (const auto* wrapper : {"input_audio", "file"}) {
    if (const auto* inner = value_at(block, wrapper); inner != nullptr && inner->is_object()) {
      return openai_file(*inner);
    }
  }
  if (const auto data = string_at(block, "data"); !data.empty()) {
    return {.kind = part_kind::file,
            .text = std::string(data),
            .media_type = "audio/" + std::string(string_at(block, "format"))};
  }
  if (const auto data = string_at(block, "file_data");
      !data.empty() && !data.starts_with("data:")) {
    return {.kind = part_kind::file, .text = std::string(data)};
  }
  for (const auto* key : {"file_data", "audio_url", "file_url"}) {
    if (const auto url = string_at(block, key); !url.empty()) {
      return attachment_at(part_kind::file, url);
    }
  }
  return {.kind = part_kind::file};
}

bool is_encoded(std::string_view text) {
  return text.size() >= min_encoded_bytes && is_all_ascii(text) &&
         text.find_first_of(" \n{") == std::string_view::npos;
}

bool holds_text(std::string_view key) {
  constexpr std::array<std::string_view, 9> keys{"text",    "stdout", "stderr", "output", "logs",
                                                 "content", "result", "data",   "lines"};
  return std::ranges::count(keys, key) != 0;
}

/// The strings within a body that are prose or output, and not names or settings.
void find_texts(json::value& value, std::vector<json::string*>& texts) {
  if (auto* text = value.if_string()) {
    texts.push_back(text);
  } else if (auto* list = value.if_array()) {
    for (auto& element : *list) {
      find_texts(element, texts);
    }
  } else if (value.is_object() && !as_attachment(value)) {
    for (auto& member : value.get_object()) {
      if (member.value().is_structured() || holds_text(member.key())) {
        find_texts(member.value(), texts);
      }
    }
  }
}

/// The longest text takes the new one, and the other long ones give way to it.
void put_text(json::value& body, const std::string& text) {
  std::vector<json::string*> texts;
  find_texts(body, texts);
  const auto longest = std::ranges::max_element(texts, {}, &json::string::size);
  for (auto each = texts.begin(); each != texts.end(); ++each) {
    if (each == longest) {
      **each = text;
    } else if ((*each)->size() > max_kept_sibling_bytes) {
      **each = "…";
    }
  }
  // Many short blocks would outweigh the text that replaces them.
  if (auto* list = body.if_array()) {
    const auto repeats = [&](const json::value& block) {
      const auto type = string_at(block, "type");
      return (type == "text" || type == "input_text") && string_at(block, "text") != text;
    };
    list->erase(std::remove_if(list->begin(), list->end(), repeats), list->end());
  }
}

json::value& editable_fields(const message& parsed, part& each) {
  return const_cast<json::value&>(fields_of(parsed.format, *each.rule, each.raw));
}

/// Makes the part agree with its changed block.
void read_again(message& parsed, part& each) {
  const auto field = each.field;
  const auto* rule = each.rule;
  auto block = std::move(each.raw);
  if (field == "function_call") {
    each.text = string_at(block, rule->body);
    each.raw = std::move(block);
  } else {
    each = parse_block(parsed.format, block);
    each.field = field;
  }
  parsed.edited = true;
}

json::value notice_block(message_format format, const std::string& notice) {
  return json::object{{"type", format == message_format::openai_responses ? "input_text" : "text"},
                      {"text", notice}};
}

bool is_blank_text(const json::value& block) {
  return string_at(block, "type") == "text" && trimmed(string_at(block, "text")).empty();
}

} // namespace

const json::value* value_in_either_case(const json::value& object,
                                        std::string_view snake_case_key) {
  if (const auto* found = value_at(object, snake_case_key)) {
    return found;
  }
  std::string camel_case;
  for (std::size_t at = 0; at < snake_case_key.size(); ++at) {
    const bool starts_word = snake_case_key[at] == '_';
    camel_case +=
        starts_word ? static_cast<char>(snake_case_key[++at] - 'a' + 'A') : snake_case_key[at];
  }
  return value_at(object, camel_case);
}

const json::value& fields_of(message_format format, const block_rule& rule,
                             const json::value& block) {
  const bool is_wrapped = format == message_format::gemini ||
                          (format == message_format::openai && rule.kind == part_kind::call);
  const auto* inner = is_wrapped ? value_in_either_case(block, rule.type) : nullptr;
  return inner != nullptr && inner->is_object() ? *inner : block;
}

part attachment_at(part_kind kind, std::string_view url) {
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

std::optional<part> as_attachment(const json::value& block) {
  if (auto found = ai_sdk_attachment(block)) {
    return found;
  }
  const auto type = string_at(block, "type");
  if (const auto* url = value_at(block, "image_url")) {
    return attachment_at(part_kind::image, url->is_string() ? std::string_view(url->get_string())
                                                            : string_at(*url, "url"));
  }
  if (const auto* source = value_at(block, "source");
      source != nullptr && (type == "image" || type == "document")) {
    if (const auto origin = string_at(*source, "type"); origin == "text" || origin == "content") {
      return std::nullopt;
    }
    return part{.kind = type == "image" ? part_kind::image : part_kind::file,
                .text = std::string(string_at(*source, "data")),
                .media_type = std::string(string_at(*source, "media_type")),
                .url = std::string(string_at(*source, "url"))};
  }
  if (type == "input_image" || type == "computer_screenshot") {
    return part{.kind = part_kind::image};
  }
  if (type == "file" || type == "input_file" || type == "input_audio" ||
      type == "input_video_reference") {
    return openai_file(block);
  }
  return type.empty() ? gemini_attachment(block) : std::nullopt;
}

void gather_labels(const json::value& block, part& into) {
  for (const auto* key : {"title", "context", "caption", "filename"}) {
    if (const auto label = string_at(block, key); !label.empty()) {
      into.labels += '\n' + std::string(label);
    }
  }
  for (const auto* key : {"citations", "annotations"}) {
    if (const auto* list = value_at(block, key); list != nullptr && list->is_array()) {
      for (const auto& citation : list->get_array()) {
        gather_labels(citation, into);
      }
    }
  }
}

void gather_contents(const json::value& value, part& into) {
  if (const auto* text = value.if_string()) {
    if (auto inlined = attachment_at(part_kind::file, *text);
        !inlined.text.empty() && inlined.text.find(' ') == std::string::npos) {
      inlined.kind = inlined.media_type.starts_with("image/") ? part_kind::image : part_kind::file;
      into.inner.push_back(std::move(inlined));
      return;
    }
    into.text += into.text.empty() || text->empty() ? "" : "\n";
    into.text += *text;
  } else if (const auto* list = value.if_array()) {
    for (const auto& element : *list) {
      gather_contents(element, into);
    }
  } else if (auto attachment = as_attachment(value)) {
    into.inner.push_back(*std::move(attachment));
    gather_labels(value, into);
  } else if (const auto* object = value.if_object()) {
    const auto type = string_at(value, "type");
    for (const auto& [key, held] : *object) {
      const auto* string = held.if_string();
      if (string != nullptr && key == "result" && type == "image_generation_call") {
        into.inner.push_back({.kind = part_kind::image, .text = std::string(*string)});
      } else if (is_opaque_field(key) || (string != nullptr && !holds_text(key) &&
                                          !string->starts_with("data:") && is_encoded(*string))) {
        into.opaque_bytes +=
            string != nullptr && string->size() > max_kept_sibling_bytes ? string->size() : 0;
      } else {
        gather_contents(held, into);
      }
    }
  }
}

bool can_shorten(const part& each) {
  if (each.raw.is_null()) {
    return each.kind == part_kind::text || each.kind == part_kind::result;
  }
  const bool is_signed_text = each.kind == part_kind::text &&
                              value_in_either_case(each.raw, "thought_signature") != nullptr;
  return each.rule != nullptr && !each.rule->body.empty() && !is_signed_text &&
         each.kind != part_kind::file && each.kind != part_kind::reasoning;
}

void set_text(message& parsed, part& each, const std::string& text) {
  if (each.raw.is_null()) {
    each.text = text;
    parsed.edited = true;
    return;
  }
  auto& fields = editable_fields(parsed, each).as_object();
  auto* body = fields.if_contains(each.rule->body);
  if (body == nullptr) {
    return;
  }
  const bool is_free_json =
      parsed.format == message_format::gemini && each.kind == part_kind::result;
  if (each.kind == part_kind::call && !body->is_string()) {
    auto arguments = parse_json(text);
    if (!arguments) {
      return;
    }
    *body = *std::move(arguments);
  } else if (is_free_json) {
    *body = json::object{{"output", text}};
  } else if (parsed.format == message_format::ai_sdk && each.kind == part_kind::result &&
             parts_of_ai_sdk_output(*body) == nullptr) {
    put_ai_sdk_output(*body, text);
  } else if (parsed.format == message_format::ai_sdk && each.kind == part_kind::result) {
    put_text(*parts_of_ai_sdk_output(*body), text);
  } else {
    put_text(*body, text);
  }
  if (each.kind == part_kind::text) {
    // They point into the text that was there.
    fields.erase("citations");
    if (fields.contains("annotations")) {
      fields["annotations"] = json::array();
    }
  }
  read_again(parsed, each);
}

void set_call_id(message& parsed, part& each, const std::string& id) {
  each.call_id = id;
  if (each.rule != nullptr && each.raw.is_object() && !each.rule->id_field.empty()) {
    const bool is_outside = parsed.format == message_format::openai;
    (is_outside ? each.raw : editable_fields(parsed, each)).as_object()[each.rule->id_field] = id;
  }
  parsed.edited = true;
}

bool drop_attachments(message& parsed, part& each, const std::string& notice) {
  if (each.kind == part_kind::image || each.kind == part_kind::file) {
    each = {.text = notice};
    parsed.edited = true;
    return true;
  }
  if (each.inner.empty() || each.kind != part_kind::result || each.rule == nullptr) {
    return false;
  }
  auto& fields = editable_fields(parsed, each).as_object();
  auto* body = fields.if_contains(each.rule->body);
  if (parsed.format == message_format::ai_sdk && body != nullptr) {
    body = parts_of_ai_sdk_output(*body);
  }
  if (parsed.format == message_format::gemini) {
    fields.erase("parts");
  } else if (each.rule->type == "computer_call_output") {
    fields["output"] = json::object{{"type", "computer_screenshot"}, {"image_url", blank_png}};
  } else if (body != nullptr && body->is_array()) {
    for (auto& block : body->get_array()) {
      if (as_attachment(block)) {
        block = notice_block(parsed.format, notice);
      }
    }
  } else {
    return false;
  }
  read_again(parsed, each);
  return true;
}

void drop_empty_parts(message& parsed) {
  if (const auto* calls = value_at(parsed.original, "tool_calls")) {
    parsed.edited = parsed.edited || *calls == json::array();
  }
  if (!rules_of(parsed.format).refuses_blank_text) {
    return;
  }
  for (auto& each : parsed.parts) {
    auto* body = each.kind == part_kind::result && each.raw.is_object()
                     ? each.raw.get_object().if_contains("content")
                     : nullptr;
    if (body != nullptr && body->is_array() &&
        std::ranges::any_of(body->get_array(), is_blank_text)) {
      auto& blocks = body->get_array();
      blocks.erase(std::remove_if(blocks.begin(), blocks.end(), is_blank_text), blocks.end());
      parsed.edited = true;
    }
  }
  const auto dropped = std::erase_if(parsed.parts, [](const part& each) {
    return each.kind == part_kind::text && trimmed(each.text).empty() && can_shorten(each);
  });
  parsed.edited = parsed.edited || dropped > 0;
}

} // namespace memactor::detail
