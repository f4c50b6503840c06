#pragma once

// The built-in summary: what an agent needs in order to carry on, under a few headings. Its text
// can be read back into entries, so summaries can be merged, or cut to a smaller size, without
// their sources.

#include "core/summary/extract.hpp"

#include <set>

namespace memactor::detail {

/// In the order in which they are printed.
enum class handover_section : std::uint8_t {
  asked,
  said,
  done,
  failed,
  looked_up,
  decided,
  names,
  open
};

struct handover_entry {
  handover_section section = handover_section::said;
  /// One line.
  std::string text{};
  /// In `names`, which line it is on: `used`, `seen`, or the tool that changed it.
  std::string group{};
  /// Within a section the heaviest are kept longest, and of those the newest.
  int weight = 0;
};

inline constexpr std::string_view used_names = "used";
inline constexpr std::string_view seen_names = "seen";
/// Separates a call from its outcome.
inline constexpr std::string_view outcome_arrow = " -> ";
/// Opens an entry that holds only while nothing follows the summary.
inline constexpr std::string_view unanswered_label = "Not answered yet: ";

/// The entries of some turns and summaries, oldest first. The `later` turns give only the names in
/// their calls and results.
std::vector<handover_entry> entries_of(std::span<const passage> sources,
                                       std::span<const passage> later = {});

/// The entries of a summary. Text that is no hand-over gives its sentences.
std::vector<handover_entry> read_handover(std::string_view text);

/// The entries that matter most, in at most `max_tokens`.
std::string print_handover(std::vector<handover_entry> entries, std::uint64_t max_tokens,
                           const token_counter& counter);

/// A hand-over of the sources. It is never empty if they hold any text.
std::string write_handover(std::span<const passage> sources, std::uint64_t max_tokens,
                           const token_counter& counter);

} // namespace memactor::detail
