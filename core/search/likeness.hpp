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
  /// Notes are alike only if this is equal: a hash of their numbers and negations, of their source
  /// and metadata, and of whether they are objects.
  std::uint64_t family = 0;
  /// The distinct words in reading order.
  std::vector<term> order{};
};

/// The numbers and negations in a text, in order.
std::string deciding_words(std::string_view text);
/// Ascending.
std::vector<term> distinct_words(analyser& words, std::string_view text);

note_sketch sketch_note(analyser& words, const record& note);

double jaccard(std::span<const term> a, std::span<const term> b);

/// Whether they are of one family, have at least this Jaccard similarity, and swap no roles, as
/// "Ann reports to Bo" does in "Bo reports to Ann".
bool are_alike(const note_sketch& note, const note_sketch& earlier, double threshold);

/// How many of a note's words another may lack, and still be this alike.
std::size_t words_to_spare(std::size_t words, double threshold);

/// Groups of two or more notes, in which each is alike to the group's first.
/// A note is compared only with those that share one of its rarest words: with the newest
/// `most_tried` groups for each word.
std::vector<std::vector<seq_t>>
group_alike(std::vector<note_sketch> notes, double threshold,
            std::size_t most_tried = std::numeric_limits<std::size_t>::max());

} // namespace memactor::detail
