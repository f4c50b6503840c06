#pragma once

#include "core/ledger/bank_state.hpp"

#include <memory>

namespace re2 {
class RE2;
}

namespace memactor::detail {

/// A caller's literal text or RE2 expression. It matches however accents are encoded.
class text_pattern {
public:
  struct options {
    bool is_regex = false;
    bool is_case_sensitive = false;
  };

  /// Fails on a pattern that is empty, too long or malformed.
  text_pattern(const std::string& pattern, options how);

  /// The text around the first match.
  std::optional<std::string> snippet_in(std::string_view text) const;

  /// The same for an item's content, or for a message's thinking.
  std::optional<std::string> snippet_in(const bank_state& state, const record& item) const;

private:
  std::shared_ptr<const re2::RE2> as_given_;
  /// Null if composing could make no difference.
  std::shared_ptr<const re2::RE2> composed_;
};

} // namespace memactor::detail
