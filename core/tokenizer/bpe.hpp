#pragma once

#include <memactor/json.hpp>

#include <unordered_map>

namespace memactor::detail {

/// Byte-pair encoding: a word starts as its characters, and neighbours merge in a learned order.
class bpe_model {
public:
  explicit bpe_model(const boost::json::value& description);

  /// Takes O(n log n) time, since without a pre-tokenizer the word is the whole text.
  std::uint64_t count(std::string_view word) const;

private:
  using token_id = std::uint32_t;

  struct merge {
    std::size_t rank;
    token_id result;
  };
  struct text_hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void read_vocabulary(const boost::json::value& description);
  void read_merges(const boost::json::value& description);
  std::optional<token_id> find(std::string_view token) const;
  token_id required(std::string_view token) const;
  const merge* merge_of(token_id left, token_id right) const;
  std::vector<token_id> characters_of(std::string_view word) const;

  std::unordered_map<std::string, token_id, text_hash, std::equal_to<>> vocabulary_;
  std::unordered_map<std::uint64_t, merge> merges_;
  /// The tokens `<0x00>` to `<0xFF>`, for characters outside the vocabulary. Empty if unused.
  std::vector<std::optional<token_id>> byte_tokens_;
  std::optional<token_id> unknown_;
  bool fuse_unknown_;
  /// A word that is in the vocabulary is one token, whether or not merges lead to it.
  bool whole_words_;
};

} // namespace memactor::detail
