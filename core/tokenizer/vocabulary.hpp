#pragma once

#include <memactor/json.hpp>

#include <memory>

namespace memactor::detail {

using token_id = std::uint32_t;

/// Spells words with a model's tokens. Nothing in it changes once it is made.
class vocabulary {
public:
  /// From a tokenizer's `model`, which must be WordPiece or Unigram.
  static std::unique_ptr<const vocabulary> described_by(const boost::json::value& model);

  virtual ~vocabulary() = default;
  virtual void spell(std::string_view word, std::vector<token_id>& ids) const = 0;
};

} // namespace memactor::detail
