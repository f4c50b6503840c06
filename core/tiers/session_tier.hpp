#pragma once

#include "core/tiers/publication.hpp"

namespace memactor::detail {

/// A session's records in order, whatever has become of them since.
struct session_history {
  shared_vector<seq_t> turns;
  /// Its records that are no turns. With `turns`, these are all.
  shared_vector<seq_t> others;
  /// The system prompts that it has had.
  shared_vector<seq_t> preambles;
  shared_vector<seq_t> prompts;
  /// The prompt records, and the messages whose header has the outline of a prompt.
  shared_vector<seq_t> given_prompts;
  /// The events that say how far it has been read for facts.
  shared_vector<seq_t> extractions;
  /// The standing turns and summaries that no summary covers: the top of the graph.
  shared_vector<seq_t> roots;
};

/// All of them, ascending.
std::vector<seq_t> records_of(const session_history& history);

using history_table = shared_map<seq_t, session_history>;

/// Keeps each session's ordered history.
class session_tier {
public:
  /// Takes in the records from `first` on.
  void advance(const bank_state& state, seq_t first);
  void absorb(const publication& news) { advance(*news.state, news.first()); }
  const history_table& part() const { return histories_; }

private:
  history_table histories_;
};

} // namespace memactor::detail
