// What a provider charges beyond the text. The figures come from the providers' documents and from
// the counts in recorded requests, rounded up.

#include "core/formats/message.hpp"

#include <memactor/json.hpp>

#include <openssl/evp.h>

#include <cmath>

namespace memactor::detail {
namespace {

namespace json = boost::json;

constexpr std::uint64_t per_message = 4;
constexpr std::uint64_t per_call = 10;
constexpr std::uint64_t per_anthropic_call = 36;
constexpr std::uint64_t unknown_image = 1600;
constexpr std::uint64_t per_file = 3000;
constexpr std::uint64_t file_bytes_per_token = 40;

struct pixels {
  double width = 0;
  double height = 0;
};

/// Reads the size from the head of a PNG, GIF, WebP or JPEG. 0 by 0 if it cannot.
pixels size_of_image(std::string_view base64) {
  constexpr std::size_t max_head = 256U << 10U;
  const auto head = base64.substr(0, std::min(base64.size(), max_head) / 4 * 4);
  std::string bytes(head.size() / 4 * 3, '\0');
  EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                  reinterpret_cast<const unsigned char*>(head.data()),
                  static_cast<int>(head.size()));
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0;
  };
  const auto big = [&](std::size_t at) { return byte(at) * 256.0 + byte(at + 1); };
  const auto little = [&](std::size_t at) { return byte(at) + byte(at + 1) * 256.0; };
  if (bytes.starts_with("\x89PNG")) {
    return {big(16) * 65536 + big(18), big(20) * 65536 + big(22)};
  }
  if (bytes.starts_with("GIF8")) {
    return {little(6), little(8)};
  }
  if (bytes.starts_with("RIFF") && byte(15) != 'L') {
    return byte(15) == 'X' ? pixels{little(24) + 1, little(27) + 1}
                           : pixels{little(26), little(28)};
  }
  for (std::size_t at = 2; bytes.starts_with("\xFF\xD8") && byte(at) == 0xFF;
       at += 2 + static_cast<std::size_t>(big(at + 2))) {
    if (byte(at + 1) >= 0xC0 && byte(at + 1) <= 0xC2) {
      return {big(at + 7), big(at + 5)};
    }
  }
  return {};
}

std::uint64_t cost_of_image(message_format format, const part& image) {
  const auto size = size_of_image(image.text);
  if (size.width < 1 || size.height < 1) {
    return unknown_image;
  }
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
    return anthropic && counter.name == token_counter().name ? tokens + (tokens + 4) / 5 : tokens;
  };
  switch (each.kind) {
  case part_kind::text: return count(each.text);
  case part_kind::image: return cost_of_image(format, each);
  case part_kind::file: return per_file + each.text.size() / file_bytes_per_token;
  case part_kind::reasoning:
  case part_kind::other: return cost_of_json(each.raw, counter);
  case part_kind::call:
  case part_kind::result: break;
  }
  auto cost = (anthropic ? per_anthropic_call : per_call) + count(each.name) + count(each.text);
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
  std::uint64_t cost = anthropic ? 640 : 60;
  for (const auto& tool : tools) {
    cost += counter.count(write_json(tool)) +
            (anthropic ? cost_of_built_in(string_at(tool, "type")) : 0);
  }
  return cost;
}

} // namespace memactor::detail
