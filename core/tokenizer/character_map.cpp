#include "core/tokenizer/character_map.hpp"

#include "core/base/crypto.hpp"
#include "core/base/failure.hpp"

#include <cstring>

namespace memactor::detail {
namespace {

/// The fields that the Darts-clone format packs into 32 bits.
struct trie_unit {
  std::uint32_t bits = 0;

  bool ends_a_key() const { return (bits & 0x100U) != 0; }
  std::uint32_t label() const { return bits & 0x800000FFU; }
  std::uint32_t value() const { return bits & 0x7FFFFFFFU; }
  std::uint32_t offset() const { return (bits >> 10U) << ((bits & 0x200U) >> 6U); }
};

} // namespace

character_map::character_map(std::string_view base64) {
  const auto bytes = decode_base64(base64);
  std::uint32_t trie_bytes = 0;
  std::memcpy(&trie_bytes, bytes.data(), std::min(bytes.size(), sizeof(trie_bytes)));
  if (trie_bytes < sizeof(trie_unit) || sizeof(trie_bytes) + trie_bytes > bytes.size()) {
    invalid("the tokenizer's `precompiled_charsmap` is damaged");
  }
  units_.resize(trie_bytes / sizeof(trie_unit));
  std::memcpy(units_.data(), &bytes[sizeof(trie_bytes)], units_.size() * sizeof(trie_unit));
  replacements_ = bytes.substr(sizeof(trie_bytes) + trie_bytes);
}

character_map::match character_map::longest_at_start(std::string_view text) const {
  const auto unit_at = [&](std::size_t place) {
    return trie_unit{place < units_.size() ? units_[place] : 0};
  };
  match longest;
  std::size_t place = unit_at(0).offset();
  for (std::size_t length = 1; length <= text.size(); ++length) {
    const auto byte = static_cast<unsigned char>(text[length - 1]);
    place ^= byte;
    const auto unit = unit_at(place);
    if (byte == 0 || unit.label() != byte) {
      break;
    }
    place ^= unit.offset();
    if (const auto start = unit_at(place).value();
        unit.ends_a_key() && start < replacements_.size()) {
      longest = {length, &replacements_[start]};
    }
  }
  return longest;
}

std::string character_map::apply(std::string_view text) const {
  std::string mapped;
  while (!text.empty()) {
    const auto found = longest_at_start(text);
    mapped += found.length > 0 ? found.replacement : text.substr(0, 1);
    text.remove_prefix(std::max<std::size_t>(found.length, 1));
  }
  return mapped;
}

} // namespace memactor::detail
