#pragma once

// Finding the notes of a bank that say the same.

#include "core/read/census.hpp"
#include "core/search/likeness.hpp"

namespace memactor::detail {

/// A merge is not merged again, or a second sweep would change what the first made. A note with an
/// `external_id` is its caller's to keep, and a merge would unmask a copied message.
bool is_loose_note(const entry& each);
std::vector<note_sketch> sketch_loose_notes(const reader& bank, const run_summaries& runs);

class note_groups;

/// Remembers how a bank's loose notes were last grouped, so that only the new ones are compared
/// next time. It keeps none of their words. Thread-safe.
class duplicate_finder {
public:
  /// Each group is ascending, and so are their first notes. The reader must have no filter.
  std::vector<std::vector<seq_t>> groups_in(const reader& bank, const run_summaries& runs);

private:
  std::mutex mutex_;
  /// For the readers with each ceiling.
  std::array<std::shared_ptr<const note_groups>, 4> last_;
};

} // namespace memactor::detail
