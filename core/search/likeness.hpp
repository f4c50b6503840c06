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
  /// Notes are alike only if this is equal: a hash of their numbers and negations, and of
  /// their source, metadata and sensitivity.
  std::uint64_t family = 0;
  /// The distinct words in reading order. Only `sketch_note` sets it.
  std::vector<term> order{};
};

/// A sketch that takes no account of the source.
note_sketch sketch_text(analyser& words, seq_t seq, std::string_view text);
note_sketch sketch_note(analyser& words, const record& note);

double jaccard(std::span<const term> a, std::span<const term> b);

/// Groups of two or more notes, in which each is at least `threshold` alike to the group's first,
/// and swaps no roles, as "Ann reports to Bo" does in "Bo reports to Ann".
/// A note is compared only with those that share one of its rarest words.
std::vector<std::vector<seq_t>> group_alike(std::vector<note_sketch> notes, double threshold);

} // namespace memactor::detail
