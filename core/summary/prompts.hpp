#pragma once

// What is asked of a language model, and how its answers are checked.

#include "core/ledger/record.hpp"
#include "core/summary/extract.hpp"

#include <boost/json/value.hpp>

namespace memactor::detail {

struct model_answer {
  std::string text;
  bool cut_short = false;
};

/// Fails with `too_large` if a shorter prompt might do, and with `unavailable` if no model answers.
using model_call = std::function<model_answer(const model_prompt&)>;

/// Each is the `traits` of the summary's record.
enum class summary_writer : std::uint8_t {
  model = 0,
  stopgap = stopgap_summary,
  built_in = built_in_summary
};

struct written_summary {
  std::string text;
  summary_writer writer = summary_writer::model;
  std::uint32_t tokens = 0;
};

/// Asks the model for a hand-over, then for a terser one, and then writes one itself. It gives at
/// most `max_tokens` whichever it takes.
written_summary write_summary(std::span<const passage> sources, std::uint64_t max_tokens,
                              const model_call& model, const config& settings);

model_prompt answer_prompt(std::string_view question, std::span<const passage> sources);

/// `known` holds the subject's current facts, by name.
model_prompt facts_prompt(std::string_view subject, const boost::json::object& known,
                          std::span<const passage> sources);

struct proposed_fact {
  std::string name;
  /// Null withdraws the fact.
  boost::json::value value;
  /// Indexes of the sources that it cites.
  std::vector<std::size_t> cites;
};

struct proposed_facts {
  std::vector<proposed_fact> facts;
  std::uint64_t malformed = 0;
};

/// Reads a reply to `facts_prompt`. Nothing if it is not in the form that was asked for.
std::optional<proposed_facts> read_facts(std::string_view reply, std::size_t sources);

} // namespace memactor::detail
