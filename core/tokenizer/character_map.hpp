#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace memactor::detail {

/// SentencePiece's table of replacements, which a tokenizer.json calls `Precompiled`. It is a
/// double-array trie of byte sequences, followed by what each is replaced with.
class character_map {
public:
  explicit character_map(std::string_view base64);

  std::string apply(std::string_view text) const;

private:
  struct match {
    std::size_t length = 0;
    std::string_view replacement;
  };
  match longest_at_start(std::string_view text) const;

  std::vector<std::uint32_t> units_;
  /// Each ends in a zero byte.
  std::string replacements_;
};

} // namespace memactor::detail
