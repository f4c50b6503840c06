#pragma once

// The stretches of time that English text names.

#include <memactor/item.hpp>

namespace memactor::detail {

struct time_span {
  timestamp since;
  timestamp until;

  bool overlaps(const time_span& other) const { return since < other.until && other.since < until; }
  bool operator==(const time_span&) const = default;
};

/// Dates, months, seasons and years, and relative ones such as "last Tuesday", read against `now`.
/// A date that reads both ways gives both. One without a year gives it in this year and the last.
std::vector<time_span> spans_in(std::string_view text, timestamp now);

/// Whether a question asks for a time or a duration.
bool asks_for_time(std::string_view question);

} // namespace memactor::detail
