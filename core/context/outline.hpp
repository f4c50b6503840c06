#pragma once

// A session as one reader sees it from the top of its summary graph.

#include "core/read/reader.hpp"

namespace memactor::detail {

/// Turns that stay or go together.
struct turn_unit {
  std::vector<seq_t> turns{};
  bool pinned = false;
  bool verified = false;
  /// A summary stands for it as well.
  bool folded = false;
};

struct summary_block {
  seq_t seq = 0;
  /// For a summary that the reader may not see: what it may see beneath it.
  std::vector<seq_t> visible_beneath{};
};

struct session_outline {
  std::vector<summary_block> summaries;
  std::vector<turn_unit> units;
  /// The newest turn of the user's, which a prompt keeps whatever else it leaves out.
  seq_t anchor = 0;
};

/// Summaries newer than `frontier` are looked through, so 0 gives the turns alone.
/// `spared_turn` is among the units even if it is folded.
session_outline outline_session(const reader& bank, seq_t frontier, seq_t spared_turn);

/// The turns beneath a summary, in order, whoever may see them. For any other item, itself.
std::vector<seq_t> originals_beneath(const bank_state& state, seq_t seq);

} // namespace memactor::detail
