#pragma once

// Making text shorter without a model: by choosing whole sentences, never by rewording.

#include "core/formats/message.hpp"

#include <memactor/config.hpp>

#include <span>

namespace memactor::detail {

std::vector<std::string_view> split_sentences(std::string_view text);

/// Whether a sentence is only a greeting, thanks or the like.
bool is_filler(std::string_view sentence);

/// The ids, paths, numbers and names in a text, each once, in order.
std::vector<std::string> key_terms(std::string_view text);

/// Drops filler, then the sentences that say least, until about `ratio` of the tokens are left. It
/// keeps at least one sentence.
std::string shorten_text(std::string_view text, double ratio, const config& settings);

/// One source of a summary.
struct passage {
  /// Empty for a summary.
  std::string speaker;
  std::string text;
  /// A tool's output names much that nobody went on to use.
  bool from_tool = false;
  std::string id{};
  /// Set for a message.
  std::optional<message> parsed{};
};

/// Appends the sources' key terms that `summary` dropped, as far as `max_tokens` allows.
std::string repair_summary(std::string summary, std::span<const passage> sources,
                           std::uint64_t max_tokens, const config& settings);

/// The length of the longest start of `text` that has at most `max_tokens`, and at least one
/// character.
std::size_t fitting_prefix(std::string_view text, std::uint64_t max_tokens,
                           const token_counter& counter);

/// The text's two ends in about `max_tokens`, around a line that says how much is left out.
std::string start_and_end(std::string_view text, std::uint64_t max_tokens,
                          const token_counter& counter);

} // namespace memactor::detail
