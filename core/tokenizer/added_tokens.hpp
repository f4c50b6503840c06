#pragma once

#include "core/tokenizer/normalizer.hpp"

#include <array>
#include <map>
#include <set>

namespace memactor::detail {

/// The texts, such as `<|im_start|>`, that are one token wherever they stand.
class added_tokens {
public:
  /// Takes those of the file that are looked for after `normalizer` has run, or with null, those
  /// that are looked for before.
  added_tokens(const boost::json::value& file, const text_normalizer* normalizer);

  /// Counts the tokens in the text, and visits what lies between them.
  std::uint64_t count(std::string_view text,
                      const std::function<void(std::string_view)>& visit) const;

private:
  /// On which sides a token swallows blanks.
  struct stripping {
    bool left = false;
    bool right = false;
  };
  using token_map = std::map<std::string, stripping, std::less<>>;

  const token_map::value_type* longest_at_start(std::string_view text) const;

  token_map tokens_;
  /// By first byte, longest first.
  std::array<std::set<std::size_t, std::greater<>>, 256> lengths_;
};

} // namespace memactor::detail
