#pragma once

#include <memactor/json.hpp>

#include <functional>

namespace memactor::detail {

/// Cuts a text into the words that no token may span, as a tokenizer's `pre_tokenizer` says.
class pre_tokenizer {
public:
  /// `leads` is whether the word starts the whole text.
  using sink = std::function<void(std::string_view word, bool leads)>;
  using step = std::function<void(std::string_view text, bool leads, const sink& emit)>;

  explicit pre_tokenizer(const boost::json::value& description);

  /// The words are spelled as the vocabulary spells them.
  void cut(std::string_view text, bool leads, const sink& emit) const { run(0, text, leads, emit); }

private:
  void run(std::size_t place, std::string_view text, bool leads, const sink& emit) const;

  std::vector<step> steps_;
};

} // namespace memactor::detail
