#pragma once

// Which of the user's folded messages stay in a prompt word for word. A summary has the worst trust
// of its sources, so an instruction must not live only inside one.

#include "core/prompt/blocks.hpp"

#include <map>

namespace memactor::detail {

struct priced_word {
  kept_word word;
  std::uint64_t tokens = 0;
};

/// All of the user's messages before `end` if they fit in `room`. Otherwise the opening request,
/// the newest, standing rules, and then the rest from the newest back. The `shown` turns are passed
/// over. The `earlier` choice is looked at again, however far back it lies. The result is by turn.
std::map<seq_t, priced_word> choose_user_words(const reader& session, const block_maker& maker,
                                               seq_t end, const std::set<seq_t>& shown,
                                               std::span<const kept_word> earlier,
                                               std::uint64_t room);

} // namespace memactor::detail
