#pragma once

// The summaries with which a prompt opens.

#include "core/prompt/blocks.hpp"
#include "core/prompt/prompt_cache.hpp"

#include <boost/container/flat_set.hpp>

namespace memactor::detail {

using seq_set = boost::container::flat_set<seq_t>;

struct folded_part {
  std::vector<prompt_block> blocks;
  /// The stored summaries that those blocks name.
  std::vector<seq_t> summaries;
  /// The turns that are neither shown nor beneath one of those.
  std::vector<seq_t> unnamed_turns;
  /// False if there was no room to condense what the whole summaries leave.
  bool has_handover = false;
};

/// Stands for the turns before the cut's first, apart from those `shown`, within its room for
/// summaries. `turns` is the rest of the prompt.
folded_part fold_earlier_turns(const reader& session, const block_maker& maker,
                               const prompt_cut& cut, const seq_set& shown,
                               std::span<const prompt_block> turns, prompt_cache& cache);

} // namespace memactor::detail
