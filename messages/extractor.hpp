#pragma once

// The fact extractor's protocol. It has a model keep facts current from a session's turns.

#include "messages/ledger.hpp"

namespace memactor::detail {

struct extracted_facts {
  commit done;
  /// How many of the model's proposals were unusable.
  std::uint64_t rejected = 0;
};

/// Fails with `not_found` for a session without turns, with `unavailable` if no model answers, and
/// as a write does.
struct extract_request {
  using reply = extracted_facts;

  caller from;
  extract_facts_request request;
};

/// Extracts facts about `models.facts_subject`, with the runtime's own rights. It does nothing
/// without that setting. It does not fail: turns that could not be read wait for the next time.
struct update_facts_request {
  using reply = nothing;

  std::string bank;
  seq_t session = 0;
  /// Later turns are left for the next time.
  seq_t last_turn = max_seq;
};

/// Does that for each session of the bank that has been idle for `models.facts_idle_seconds`. It
/// fails only if the bank cannot be read.
struct update_idle_facts_request {
  using reply = nothing;

  std::string bank;
};

} // namespace memactor::detail
