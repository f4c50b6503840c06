#pragma once

// Deciding what to fold. A summary never mixes sensitivities, so each reader has stored summaries
// for exactly what it may see, and a provider can be kept from whole summaries.

#include "core/ledger/lineage.hpp"
#include "core/ledger/transaction.hpp"
#include "core/read/reader.hpp"
#include "core/summary/extract.hpp"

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

inline bool is_stopgap(const entry& each) {
  return each.type == record_type::summary && each.extra().traits == stopgap_summary;
}

/// Whether a turn stays or goes together with the one before it.
bool continues_unit(const entry& before, const entry& turn);

/// The tokens of the system prompt and the pinned turns, and of all else that is not folded.
std::pair<std::uint64_t, std::uint64_t> session_tokens(const reader& bank);

struct planned_summary {
  std::vector<seq_t> stored_sources{};
  /// Earlier summaries of the same plan.
  std::vector<std::size_t> planned_sources{};
  /// For the text alone.
  std::uint64_t max_tokens = 0;
  sensitivity_level sensitivity = sensitivity_level::public_;
  /// The stopgap that this one redoes.
  seq_t replaces = 0;

  // Filled in as it is written.
  std::optional<std::string> text{};
  bool stopgap = false;
};

struct compaction_plan {
  bank_id bank = 0;
  std::string session;
  std::vector<planned_summary> summaries;
  std::uint64_t kept = 0;
};

/// Folds the reader's session down to the floor. `sawtooth` leaves one summary for each
/// sensitivity.
compaction_plan plan_compaction(const reader& bank, const prompt_limits& limits,
                                context_policy policy);

/// Writes the stopgaps at the top of the session's graph again.
compaction_plan plan_redo(const reader& bank);

/// Nothing if a source was erased, or was not written.
std::optional<std::vector<passage>> passages_for(const reader& bank, const compaction_plan& plan,
                                                 const planned_summary& summary);
passage passage_of(const bank_state& state, const record& full);

/// Adds each written summary whose sources still stand and are still unfolded.
void accept_summaries(transaction& writing, const compaction_plan& plan,
                      std::span<const std::uint32_t> tokens, const config& settings);

} // namespace memactor::detail
