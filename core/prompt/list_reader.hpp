#pragma once

// Deciding how a caller's list relates to the session's history.

#include "core/prompt/list_matcher.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

struct list_verdict {
  list_reading reading = list_reading::appended;
  /// The messages from this index on are new.
  std::size_t first_new = 0;
  /// How many before it are neither known nor the runtime's. They cannot be stored in their place.
  std::size_t passed_over = 0;
  /// The turns from this one on are superseded. 0 if none are.
  seq_t branch = 0;
  /// The list's last message stands in the place of one that is gone, and was taken for it.
  bool drops_last = false;
};

/// With `is_whole`, the list is the whole history. Fails with `conflict` if that cannot be told.
list_verdict read_list(const reader& session, const sent_list& list, bool is_whole,
                       const std::optional<std::string>& agent, prompt_cache& cache);

} // namespace memactor::detail
