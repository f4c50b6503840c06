#pragma once

// Which version of a fact holds when. The latest `valid_from` wins, then the later commit, but a
// version never displaces a more trusted one that still stood when it was written. Erased and
// expired versions keep their place, so that they do not reopen the version before.

#include "core/ledger/bank_state.hpp"

#include <memactor/facts.hpp>

namespace memactor::detail {

using fact_timeline = shared_vector<seq_t>;

/// The timeline as it stood when the bank's head was `at`.
fact_timeline timeline_of(const bank_state& state, const fact_line& line, seq_t at);

/// The timeline at the head. It lives as long as the state.
const fact_timeline& current_timeline(const bank_state& state, seq_t line);

/// Takes in the line's newest version. False if that is backdated, and needs `timeline_of`.
bool extend_timeline(const bank_state& state, fact_timeline& timeline, seq_t version);

/// The version that holds at `time`, or 0.
seq_t holder_at(const bank_state& state, const fact_timeline& timeline, timestamp time);

fact_state state_of_version(const bank_state& state, const fact_timeline& timeline, seq_t version,
                            timestamp now);

/// Where a version stands in the timeline. A version that is not in it was contradicted.
std::optional<std::size_t> place_in(const bank_state& state, const fact_timeline& timeline,
                                    seq_t version);

} // namespace memactor::detail
