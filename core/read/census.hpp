#pragma once

// A summary of each run of a bank's entries, so that a read of the whole bank can pass most over.

#include "core/read/reader.hpp"

#include <boost/container/flat_map.hpp>

namespace memactor::detail {

/// A standing note or message that never expires, is not pinned and is in no merged note. Without a
/// filter, only its sensitivity decides whether a reader shows it.
bool is_plain_item(const bank_state& state, const entry& subject);

/// A number of items for each sensitivity.
class sensitivity_counts {
public:
  void add(sensitivity_level level) { ++counts_.at(static_cast<std::size_t>(level)); }
  std::size_t up_to(sensitivity_level ceiling) const;

private:
  std::array<std::uint16_t, 4> counts_{};
};

/// What holds for all of some items.
struct item_tally {
  sensitivity_counts counts{};
  segment_extremes extremes{};
  double least_confidence = 1;
  double most_confidence = 0;
  timestamp first_expiry = never;

  void add(const entry& item);
};

struct run_summary {
  seq_t first = 0;
  seq_t last = 0;
  item_tally plain{};
  /// The plain items by session, without its system prompts.
  boost::container::flat_map<seq_t, sensitivity_counts> turns{};

  /// The standing items that are not plain, ascending, and their tally.
  std::vector<seq_t> other_items{};
  item_tally others{};
  /// Those of them that are outranked facts.
  std::vector<seq_t> outranked_facts{};

  bool has_notes_without_session = false;
};
using run_summaries = std::vector<std::shared_ptr<const run_summary>>;

/// Remembers the last summaries, and makes anew only those whose entries have changed. Thread-safe.
class census {
public:
  /// In order, and together they cover every record.
  run_summaries of(const bank_state& state);

private:
  std::mutex mutex_;
  shared_vector<entry> entries_;
  run_summaries runs_;
};

} // namespace memactor::detail
