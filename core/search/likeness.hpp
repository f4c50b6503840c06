#pragma once

// Finding notes that say the same, without comparing all pairs.

#include "core/ledger/record.hpp"
#include "core/search/analyser.hpp"

namespace memactor::detail {

/// A note, reduced to what likeness depends on.
struct note_sketch {
  seq_t seq = 0;
  /// Distinct and ascending.
  std::vector<term> words{};
  /// Notes are alike only if this is equal: a hash of their source, numbers and negations.
  std::uint64_t family = 0;
};

/// A sketch that takes no account of the source.
note_sketch sketch_text(analyser& words, seq_t seq, std::string_view text);
note_sketch sketch_note(analyser& words, const record& note);

double jaccard(std::span<const term> a, std::span<const term> b);

/// Groups of two or more notes, in which each is at least `threshold` alike to the group's first.
/// A note is compared only with those that share one of its rarest words.
std::vector<std::vector<seq_t>> group_alike(std::vector<note_sketch> notes, double threshold);

} // namespace memactor::detail
