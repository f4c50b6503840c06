#pragma once

#include "core/base/sort_unique.hpp"
#include "core/ledger/bank_state.hpp"

namespace memactor::detail {

/// The seeds and everything derived from them, in whatever state. Ascending.
std::vector<seq_t> with_descendants(const bank_state& state, std::vector<seq_t> seeds);

/// What no longer holds once the seeds are superseded: they, and their descendants but for the
/// messages that only quote them. Ascending.
std::vector<seq_t> with_dependents(const bank_state& state, std::vector<seq_t> seeds);

/// What a rollback of the seeds reaches: their descendants and their later versions. Ascending.
std::vector<seq_t> reach_of_rollback(const bank_state& state, std::vector<seq_t> seeds);

/// What a forget of the seeds reaches: their earlier versions, every record of the same text, and
/// all descendants. Ascending.
std::vector<seq_t> reach_of_forget(const bank_state& state, std::vector<seq_t> seeds);

/// The earlier and the later versions of an item, each ascending.
std::vector<seq_t> earlier_versions(const bank_state& state, seq_t seq);
std::vector<seq_t> later_versions(const bank_state& state, seq_t seq);

/// The note that had this `external_id` when the bank's head was `at`, or 0. It may have expired.
seq_t note_named(const bank_state& state, std::string_view external_id, seq_t at = max_seq);

/// Everything that `seq` derives from. Ascending.
std::vector<seq_t> ancestors_of(const bank_state& state, seq_t seq);

/// Where a turn or a summary stands in its session: the seq of its first turn.
inline seq_t position_of(const bank_state& state, seq_t seq) {
  return state.at(seq).type == record_type::summary ? state.at(seq).summary_first_turn() : seq;
}

/// Calls `visit(seq, entry)` for each record, oldest first.
template <class Visit>
void for_each_entry(const bank_state& state, Visit visit) {
  seq_t seq = 0;
  for (const auto& each : state.entries) {
    visit(++seq, each);
  }
}

template <class Test>
std::vector<seq_t> select_entries(const bank_state& state, Test test) {
  std::vector<seq_t> seqs;
  for_each_entry(state, [&](seq_t seq, const entry& each) {
    if (test(each)) {
      seqs.push_back(seq);
    }
  });
  return seqs;
}

} // namespace memactor::detail
