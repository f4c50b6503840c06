#pragma once

// The model worker's protocol. It makes the calls that wait on a model, so that they hold up
// nothing else. A request fails with `unavailable` if no model answers.

#include "core/lifecycle/extraction.hpp"
#include "core/vectors/text_role.hpp"
#include "messages/common.hpp"

#include <memactor/conversation.hpp>
#include <memactor/upkeep.hpp>

namespace memactor::detail {

/// Answered with a summary of at most `max_tokens`. It does not fail with the model: the built-in
/// summariser then writes a stopgap.
struct summarise_request {
  using reply = written_summary;

  std::vector<passage> sources;
  std::uint64_t max_tokens = 0;
};

/// Answered with one vector for each text. It is empty for a text that the model does not take.
struct embed_request {
  using reply = std::vector<std::vector<float>>;

  std::vector<std::string> texts;
  deadline until;
  text_role role = text_role::item;
};

/// Answered with a score for each text.
struct rerank_request {
  using reply = std::vector<double>;

  std::string query;
  std::vector<std::string> texts;
  deadline until;
};

struct sourced_answer {
  result<ask_reply> answer;
  /// As in `bank_snapshot`.
  seq_t vanished = 0;
};

/// Answers a question from as many of its sources as the model takes.
struct answer_request {
  using reply = sourced_answer;

  bank_snapshot bank;
  ask_request question;
};

/// Answered with the changes to a subject's facts that a session's new turns call for.
struct propose_facts_request {
  using reply = extraction_proposal;

  bank_snapshot bank;
  extraction_terms terms;
};

/// Answered with a check of each model.
struct probe_request {
  using reply = std::vector<health_check>;

  deadline until;
};

/// What the embedder and the reranker have said during one search. A search that lacks an answer
/// stops and names the request for it, and is run again once that is here.
struct model_results {
  /// By the query's text.
  std::map<std::string, result<std::vector<float>>> vectors{};
  /// By the query and the item's text.
  std::map<std::pair<std::string, std::string>, double> scores{};
  std::optional<error> reranker_failure{};
  /// When the models must have answered.
  deadline until{};
};

using search_model_request = std::variant<embed_request, rerank_request>;

} // namespace memactor::detail
