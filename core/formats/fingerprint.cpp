#include "core/base/crypto.hpp"
#include "core/formats/rules.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {
namespace {

namespace json = boost::json;

bool is_noise(const json::key_value_pair& member) {
  return member.value().is_null() || member.key() == "thinking_blocks" ||
         member.key() == "providerOptions" ||
         std::ranges::count(cache_mark_fields, std::string_view(member.key())) != 0;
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

/// It is stored, so it must not change for any message that the alignment could not match
/// otherwise. An object's members are summed, which ignores their order.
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

std::uint64_t fingerprint_of(const json::value& json) { return shape_hash(json) | 1U; }

} // namespace memactor::detail
