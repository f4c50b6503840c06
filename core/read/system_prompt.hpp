#pragma once

// Each agent has its own system prompt over a session's shared history.

#include "core/read/reader.hpp"

namespace memactor::detail {

/// The least trust that another author's words need in order to stand in this caller's system role.
inline trust_level least_system_trust(const access& rights) {
  return std::max(rights.terms.max_trust, trust_level::inferred);
}

bool is_written_by(const bank_state& state, seq_t seq, const std::optional<std::string>& agent);

/// The messages of the agent's own system prompt in the reader's session. An agent that has none
/// gets the most trusted author's, and of those the newest, if that has `least_trust`.
std::vector<seq_t> system_prompt_for(const reader& session, const std::optional<std::string>& agent,
                                     trust_level least_trust);

} // namespace memactor::detail
