#pragma once

#include "core/tiers/publication.hpp"

#include <memactor/config.hpp>

namespace memactor::detail {

/// One session's newest turns, and those pinned in it. Both lists are ascending.
struct window {
  std::vector<seq_t> members;
  std::vector<seq_t> pinned;
};
using window_table = shared_map<seq_t, window>;

/// Keeps each session's window. A window depends on the bank's state alone, not on how it got
/// there, so every process and every replay agrees on it.
class working_tier {
public:
  explicit working_tier(working_config limits = {}) : limits_(limits) {}

  /// Takes in the records from `first` on.
  void advance(const bank_state& state, seq_t first);
  void absorb(const publication& news) { advance(*news.state, news.first()); }
  const window_table& part() const { return windows_; }

private:
  window fill(const bank_state& state, seq_t session, std::vector<seq_t> pinned) const;

  working_config limits_;
  window_table windows_;
};

} // namespace memactor::detail
