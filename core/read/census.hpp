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

struct run_summary {
  seq_t first = 0;
  seq_t last = 0;
  /// The standing items that are not plain, ascending.
  std::vector<seq_t> other_items{};
  bool has_notes_without_session = false;

  // The rest is about the plain items.
  sensitivity_counts plain{};
  /// By session, without its system prompts.
  boost::container::flat_map<seq_t, sensitivity_counts> turns{};
  segment_extremes extremes{};
  double least_confidence = 1;
  double most_confidence = 0;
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
