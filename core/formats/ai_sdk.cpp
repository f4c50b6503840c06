#include "core/formats/ai_sdk.hpp"

#include "core/formats/blocks.hpp"
#include <memactor/json.hpp>

namespace memactor::detail {

std::optional<part> ai_sdk_attachment(const boost::json::value& block) {
  const auto type = string_at(block, "type");
  const auto media_type = string_at(block, "mediaType");
  const bool is_image =
      type.starts_with("image-") || (type == "image" && value_at(block, "image") != nullptr);
  const bool is_file =
      type.starts_with("file-") || ((type == "file" || type == "media") && !media_type.empty());
  if (!is_image && !is_file) {
    return std::nullopt;
  }
  // Version 7 wraps the bytes or the URL in an object.
  const auto* inner = value_at(block, "data");
  const auto& holder = inner != nullptr && inner->is_object() ? *inner : block;
  std::string_view source;
  for (const auto* key : {"data", "image", "url"}) {
    source = source.empty() ? string_at(holder, key) : source;
  }
  const auto kind =
      is_image || media_type.starts_with("image") ? part_kind::image : part_kind::file;
  const bool is_url = source.find(':') != std::string_view::npos;
  auto found =
      is_url ? attachment_at(kind, source) : part{.kind = kind, .text = std::string(source)};
  if (found.media_type.empty()) {
    found.media_type = media_type;
  }
  if (const auto text = string_at(holder, "text"); !text.empty()) {
    found.labels = '\n' + std::string(text);
  }
  return found;
}

void read_ai_sdk_output(const boost::json::value& output, part& result) {
  const auto type = string_at(output, "type");
  const auto* value = value_at(output, "value");
  if (type == "execution-denied") {
    result.text = "The call was denied. " + std::string(string_at(output, "reason"));
  } else if (value != nullptr && (type == "content" || value->is_string())) {
    gather_contents(*value, result);
  } else if (value != nullptr) {
    result.text = write_json(*value);
  }
}

boost::json::value* parts_of_ai_sdk_output(boost::json::value& output) {
  return string_at(output, "type") == "content" ? output.as_object().if_contains("value") : nullptr;
}

void put_ai_sdk_output(boost::json::value& output, const std::string& text) {
  const auto type = string_at(output, "type");
  const bool failed = type.starts_with("error") || type == "execution-denied";
  auto& fields = output.is_object() ? output.get_object() : output.emplace_object();
  fields.erase("reason");
  fields["type"] = failed ? "error-text" : "text";
  fields["value"] = text;
}

void keep_provider_runs_whole(message& parsed) {
  static constexpr block_rule provider_run{.type = ""};
  for (auto& each : parsed.parts) {
    const auto* flag = value_at(each.raw, "providerExecuted");
    if (each.kind == part_kind::result || (flag != nullptr && *flag == true)) {
      each.kind = part_kind::other;
      each.rule = &provider_run;
    }
  }
}

bool is_reasoning_that_travels(const part& reasoning) {
  const auto* options = value_at(reasoning.raw, "providerOptions");
  return options != nullptr && value_at(*options, "anthropic") == nullptr &&
         value_at(*options, "bedrock") == nullptr;
}

} // namespace memactor::detail
