// What a provider charges beyond the text. The figures come from the providers' documents and from
// the counts in recorded requests, rounded up.

#include "core/base/crypto.hpp"
#include "core/base/text.hpp"
#include "core/formats/media.hpp"
#include "core/formats/message.hpp"

#include <memactor/json.hpp>

#include <cmath>

namespace memactor::detail {
namespace {

namespace json = boost::json;

constexpr std::uint64_t per_message = 4;
constexpr std::uint64_t per_call = 10;
constexpr std::uint64_t per_anthropic_call = 36;
constexpr std::uint64_t unknown_image = 1600;
/// For a file that is given by URL or by id, or whose kind is not known.
constexpr std::uint64_t per_file = 3000;
constexpr std::uint64_t file_bytes_per_token = 40;
/// A page counts as its text and a picture of it. By format, in their order.
constexpr std::array<std::uint64_t, 5> per_page{2000, 2000, 3000, 1200, 3000};
constexpr double sound_tokens_per_second = 32;
constexpr double video_tokens_per_second = 300;
/// For a recording whose length cannot be read: low rates, which make it long.
constexpr double sound_bytes_per_second = 2000;
constexpr double video_bytes_per_second = 30'000;
constexpr double max_recording_seconds = 1e6;
/// A converted attachment may become a notice, which takes this much.
constexpr std::uint64_t least_for_attachment = 20;

std::uint64_t cost_of_file(message_format format, const part& file, const token_counter& counter) {
  if (file.text.empty()) {
    return per_file;
  }
  const auto bytes = decode_base64(file.text);
  if (const auto pages = pages_of_pdf(bytes)) {
    return *pages * per_page.at(static_cast<std::size_t>(format));
  }
  const bool is_video = file.media_type.starts_with("video/");
  if (is_video || file.media_type.starts_with("audio/")) {
    const auto guess = static_cast<double>(bytes.size()) /
                       (is_video ? video_bytes_per_second : sound_bytes_per_second);
    const auto seconds =
        std::min(seconds_of_recording(bytes).value_or(guess), max_recording_seconds);
    return static_cast<std::uint64_t>(
        std::ceil(seconds) * (is_video ? video_tokens_per_second : sound_tokens_per_second));
  }
  if (!bytes.starts_with("%PDF") && !invalid_utf8_at(bytes) &&
      bytes.find('\0') == std::string::npos) {
    return counter.count(bytes);
  }
  return per_file + file.text.size() / file_bytes_per_token;
}

std::uint64_t cost_of_image(message_format format, const part& image) {
  constexpr std::size_t max_head_bytes = 256U << 10U;
  const auto known =
      size_of_image(decode_base64(std::string_view(image.text).substr(0, max_head_bytes)));
  if (!known) {
    return unknown_image;
  }
  const auto size = *known;
  const auto tiles = [&](double side) {
    return std::ceil(size.width / side) * std::ceil(size.height / side);
  };
  if (format == message_format::anthropic) {
    return static_cast<std::uint64_t>(std::min(tiles(28), 4784.0)) + per_call;
  }
  if (format == message_format::gemini) {
    return static_cast<std::uint64_t>(258 * std::min(tiles(768), 16.0));
  }
  // OpenAI's older models count tiles, and its newer ones patches.
  return static_cast<std::uint64_t>(
      std::max(85 + 170 * std::min(tiles(512), 8.0), std::min(tiles(32), 1536.0)));
}

/// Signatures and encrypted reasoning stand for far fewer tokens than their base64 would make.
std::uint64_t cost_of_json(const json::value& value, const token_counter& counter) {
  constexpr std::size_t min_opaque_bytes = 200;
  std::uint64_t cost = 1;
  if (const auto* text = value.if_string()) {
    const bool opaque =
        text->size() >= min_opaque_bytes && text->find_first_of(" \n{") == json::string::npos;
    cost += opaque ? text->size() / 3 : counter.count(*text);
  } else if (const auto* object = value.if_object()) {
    for (const auto& member : *object) {
      cost += 1 + cost_of_json(member.value(), counter);
    }
  } else if (const auto* array = value.if_array()) {
    for (const auto& element : *array) {
      cost += cost_of_json(element, counter);
    }
  }
  return cost;
}

std::uint64_t cost_of_part(message_format format, const part& each, const token_counter& counter) {
  // Claude's tokenizer makes more of the same text than OpenAI's.
  const bool anthropic = format == message_format::anthropic;
  const auto count = [&](std::string_view text) {
    const auto tokens = counter.count(text);
    return anthropic && counter.name == token_counter().name ? tokens + (tokens + 2) / 3 : tokens;
  };
  switch (each.kind) {
  case part_kind::text: return count(each.text);
  case part_kind::image: return std::max(cost_of_image(format, each), least_for_attachment);
  case part_kind::file: return std::max(cost_of_file(format, each, counter), least_for_attachment);
  case part_kind::reasoning: return cost_of_json(each.raw, counter);
  case part_kind::other:
    // Its structure counts too, but its attachments' base64 must not.
    if (each.inner.empty()) {
      return std::max(cost_of_json(each.raw, counter), count(each.text));
    }
    break;
  case part_kind::call:
  case part_kind::result: break;
  }
  auto cost = (anthropic ? per_anthropic_call : per_call) + count(each.name) + count(each.text) +
              each.opaque_bytes / 3;
  for (const auto& inner : each.inner) {
    cost += cost_of_part(format, inner, counter);
  }
  return cost;
}

/// The hidden instructions that come with a tool which Anthropic defines.
std::uint64_t cost_of_built_in(std::string_view type) {
  if (type.empty() || type == "function" || type == "custom") {
    return 0;
  }
  return type.starts_with("tool_search") ? 300 : type.starts_with("code_execution") ? 4400 : 1800;
}

} // namespace

std::uint64_t cost_of(message_format format, const message& parsed, const token_counter& counter) {
  if (parsed.counted != 0 && parsed.is_verbatim_in(format)) {
    return parsed.counted;
  }
  auto cost = per_message;
  for (const auto& each : parsed.parts) {
    cost += cost_of_part(format, each, counter);
    cost += each.labels.empty() ? 0 : counter.count(each.labels);
  }
  return cost;
}

std::uint64_t cost_of_request(message_format format, const json::array& tools,
                              const token_counter& counter) {
  const bool anthropic = format == message_format::anthropic;
  if (tools.empty()) {
    return anthropic ? 8 : 3;
  }
  // With any tool at all, the provider adds instructions of its own.
  std::uint64_t cost = anthropic ? 680 : 60;
  for (const auto& tool : tools) {
    cost += counter.count(write_json(tool)) +
            (anthropic ? cost_of_built_in(string_at(tool, "type")) : 0);
  }
  return cost;
}

} // namespace memactor::detail
