#pragma once

// A session's turns as one reader sees them.

#include "core/formats/shared_message.hpp"
#include "core/read/reader.hpp"

namespace memactor::detail {

/// Turns that stay or go together.
struct turn_unit {
  seq_list turns{};
  bool pinned = false;
  bool verified = false;

  seq_t first() const { return turns.front(); }
};

/// Which turns to list: the newest `max_turns` from `first_turn` on.
struct unit_window {
  seq_t first_turn = 0;
  std::size_t max_turns = max_seq;
  /// Included wherever it is, as pinned turns and the anchor are.
  seq_t spared_turn = 0;
  /// Also lists the verified turns before the window, and counts the others there.
  bool surveys_older = false;
};

struct unit_list {
  std::vector<turn_unit> units;
  /// The units from this turn on have no gaps. 0 if that is all of them.
  seq_t whole_from = 0;
  /// With `surveys_older`: how many turns are in no unit.
  std::size_t unlisted = 0;
};

unit_list list_units(const reader& session, const unit_window& window);

/// The newest message of the user's, which a prompt keeps whatever else it leaves out. In a session
/// without one it is the newest note, and 0 if there is none either.
seq_t anchor_of(const reader& session);

/// The turns beneath a summary, in order, whoever may see them. For any other item, itself.
std::vector<seq_t> originals_beneath(const bank_state& state, seq_t seq);

} // namespace memactor::detail
