#pragma once

// The finest cut through a session's summary graph that one prompt has room for.

#include "core/prompt/prompt_record.hpp"

namespace memactor::detail {

/// What a summary's wrapper adds to its text, at most.
inline constexpr std::uint64_t summary_wrapper_tokens = 48;

struct graph_node {
  seq_t seq = 0;
  /// The summary whose id leads to it. 0 for a turn that the prompt has no summary for.
  seq_t named_by = 0;
};

/// Between them, its nodes stand for every visible turn before the cut's first. Each list is in the
/// session's order.
struct graph_cut {
  /// Summaries by a model or from an import, which are shown as they are.
  std::vector<seq_t> whole;
  /// Turns and summaries that are condensed together into one hand-over.
  std::vector<graph_node> condensed;
};

graph_cut cut_graph(const reader& session, const prompt_cut& cut);

/// The newest summary at the top of the session's graph, or 0.
seq_t newest_summary(const reader& session);

/// The least room in which the summaries before `first_turn` that cannot be condensed are shown.
std::uint64_t room_for_whole_summaries(const reader& session, seq_t first_turn);

} // namespace memactor::detail
