#pragma once

#include "core/tokenizer/normalizer.hpp"
#include "core/tokenizer/pre_tokenizer.hpp"
#include "core/tokenizer/vocabulary.hpp"

namespace memactor::detail {

struct encoded_text {
  std::vector<token_id> ids;
  /// For each token: 0, or 1 in the second of two texts if the model tells them apart.
  std::vector<token_id> types;
};

/// Makes a BERT model's input as its tokenizer.json says. A text that spells a special token, such
/// as `[SEP]`, stays text. Threads can share it.
class input_encoder {
public:
  explicit input_encoder(const boost::json::value& file);

  /// Of one text or a pair. Ends are cut off to fit `max_tokens`, the longer text's first.
  encoded_text encode(const std::vector<std::string_view>& texts, std::size_t max_tokens) const;

private:
  /// A special token, or the place of a text.
  struct slot {
    std::optional<std::size_t> text;
    token_id id = 0;
    token_id type = 0;
  };

  static std::vector<slot> layout_of(const boost::json::value& processor, std::string_view key);
  std::vector<token_id> ids_of(std::string_view text, std::size_t max_tokens) const;

  std::unique_ptr<const vocabulary> vocabulary_;
  text_normalizer normalizer_;
  pre_tokenizer words_;
  std::vector<slot> single_;
  std::vector<slot> pair_;
};

} // namespace memactor::detail
