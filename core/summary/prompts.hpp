#pragma once

// What is asked of a language model, and how its answers are checked.

#include "core/summary/extract.hpp"

#include <boost/json/value.hpp>

namespace memactor::detail {

/// The model's text: empty if it was cut short, and nothing if no model could be reached.
using model_call = std::function<std::optional<std::string>(const model_prompt&)>;

struct written_summary {
  std::string text;
  bool stopgap = false;
};

/// Tries prose, then bullets, then extraction, and gives at most `max_tokens` whichever it takes.
written_summary write_summary(std::span<const passage> sources, std::uint64_t max_tokens,
                              const model_call& model, const config& settings);

model_prompt answer_prompt(std::string_view question, std::span<const passage> sources);
model_prompt facts_prompt(std::string_view subject, std::span<const passage> sources);

struct proposed_fact {
  std::string name;
  boost::json::value value;
  /// Indexes of the sources that it cites.
  std::vector<std::size_t> cites;
};

/// The well-formed facts in a reply to `facts_prompt`. Counts the others in `rejected`.
std::vector<proposed_fact> read_facts(std::string_view reply, std::size_t sources,
                                      std::uint64_t& rejected);

} // namespace memactor::detail
