#pragma once

#include "actors/flows/flow.hpp"

namespace memactor::detail {

/// Extracts facts about `models.facts_subject` from a session's new turns, up to `last_turn`, with
/// the runtime's own rights. It does nothing without that setting, and a failure waits for the next
/// time.
task<nothing> keep_facts_current(environment& env, const std::string& bank, seq_t session,
                                 seq_t last_turn);

} // namespace memactor::detail
