#pragma once

#include "core/read/census.hpp"

#include <map>
#include <queue>

namespace memactor::detail {

/// A bank's items in the order in which a prompt without a session takes them: the pinned, the
/// favoured, and then by trust and time. Without a filter it looks only at the runs of entries that
/// can hold those that are asked for.
class item_ranking {
public:
  struct rules {
    /// The best first.
    std::vector<seq_t> favoured;
    std::vector<seq_t> excluded;
    bool only_pinned_and_favoured = false;
    /// Whether all trust below `verified` counts as the same.
    bool only_age_counts = false;
  };

  item_ranking(const reader& bank, rules given);

  std::size_t size() const { return size_; }
  seq_t at(std::size_t place);

private:
  struct rank {
    bool is_pinned = false;
    /// False for a placeholder.
    bool is_shown = false;
    std::size_t favour = 0;
    trust_level trust = trust_level::external;
    timestamp time{};
    seq_t seq = 0;

    auto operator<=>(const rank&) const = default;
  };

  /// True if it is a candidate.
  bool offer(seq_t seq);
  void start_from_census();
  void open(const run_summary& run);
  trust_level counted(trust_level trust) const;
  /// No plain item of the run ranks higher, unless it is favoured.
  rank bound_of(const run_summary& run) const;

  const reader& bank_;
  rules rules_;
  std::map<seq_t, std::size_t> favour_;
  std::size_t size_ = 0;
  std::vector<seq_t> ordered_;
  std::priority_queue<rank> waiting_;
  /// The one with the highest bound is last.
  run_summaries unopened_;
};

} // namespace memactor::detail
