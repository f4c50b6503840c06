#pragma once

// Deciding what to fold. A summary never mixes sensitivities, so each reader has stored summaries
// for exactly what it may see, and a provider can be kept from whole summaries.

#include "core/ledger/lineage.hpp"
#include "core/ledger/transaction.hpp"
#include "core/read/reader.hpp"
#include "core/summary/prompts.hpp"

namespace memactor::detail {

/// The sizes that follow from the room that the system prompt, tools and pinned items leave.
struct prompt_limits {
  prompt_limits(std::uint64_t room, const compaction_config& settings);

  std::uint64_t room;
  std::uint64_t threshold;
  std::uint64_t floor;
  /// A tool result above this becomes a preview.
  std::uint64_t max_result;
};

/// A leaf over no more than this needs no detail: a prompt can as well read its turns.
inline constexpr std::uint64_t small_leaf_source_tokens = 2000;

inline bool is_stopgap(const entry& each) {
  return each.type == record_type::summary && each.extra().traits == stopgap_summary;
}

/// Whether it is a hand-over of the built-in summariser's, which can be merged and cut to any size.
inline bool is_built_in(const entry& each) {
  return each.type == record_type::summary && each.extra().traits != 0;
}

/// Whether a turn stays or goes together with the one before it.
bool continues_unit(const entry& before, const entry& turn);

/// The tokens of the system prompt and the pinned turns, and of all else that is not folded.
std::pair<std::uint64_t, std::uint64_t> session_tokens(const reader& bank,
                                                       const std::optional<std::string>& agent);

/// Whether what no summary covers has grown past the threshold.
bool is_past_threshold(const reader& bank, const prompt_limits& limits);

struct planned_summary {
  std::vector<seq_t> stored_sources{};
  /// Earlier summaries of the same plan.
  std::vector<std::size_t> planned_sources{};
  /// For the text alone.
  std::uint64_t max_tokens = 0;
  sensitivity_level sensitivity = sensitivity_level::public_;
  /// The stopgap that this one redoes.
  seq_t replaces = 0;

  /// Nothing until it is written, or if a source is gone.
  std::optional<written_summary> written{};
};

struct compaction_plan {
  bank_id bank = 0;
  std::string session;
  std::vector<planned_summary> summaries;
  std::uint64_t kept = 0;
};

struct fold_terms {
  context_policy policy = context_policy::dag;
  /// The turns before this one are folded even if the floor does not call for it.
  seq_t first_kept = 0;
  /// A model is paid for each summary, so it writes as few as it can.
  bool by_model = false;
};

/// Folds the reader's session down to the floor. `sawtooth` leaves one summary for each
/// sensitivity.
compaction_plan plan_compaction(const reader& bank, const prompt_limits& limits,
                                const fold_terms& terms);

/// Writes the stopgaps at the top of the session's graph again.
compaction_plan plan_redo(const reader& bank);

/// Nothing if a source was erased, or was not written.
std::optional<std::vector<passage>> passages_for(const reader& bank, const compaction_plan& plan,
                                                 const planned_summary& summary);
passage passage_of(const bank_state& state, const record& full);

/// Adds each written summary whose sources still stand and are still unfolded.
void accept_summaries(transaction& writing, const compaction_plan& plan, const config& settings);

} // namespace memactor::detail
