#pragma once

// The stretches of time that English text names.

#include <memactor/item.hpp>

namespace memactor::detail {

struct time_span {
  timestamp since;
  timestamp until;
  /// The words more likely mean another span.
  bool is_second_guess = false;

  bool overlaps(const time_span& other) const { return since < other.until && other.since < until; }
  bool operator==(const time_span&) const = default;
};

/// An instant, as a clock that is ahead of UTC shows it.
struct local_time {
  timestamp instant;
  std::chrono::minutes offset{};
};

/// Dates, months, seasons and years, and relative ones such as "last Tuesday", read against `now`.
/// A date that reads both ways gives both. One without a year gives it in this year and the last.
std::vector<time_span> spans_in(std::string_view text, const local_time& now);
inline std::vector<time_span> spans_in(std::string_view text, timestamp now) {
  return spans_in(text, local_time{now});
}

struct question_times {
  std::vector<time_span> spans;
  /// The question with blanks in place of its times.
  std::string rest;
};

/// The same spans, and also ranges: "between X and Y", "from X to Y" and "since X".
question_times times_in_question(std::string_view question, const local_time& now);

/// The offset that ends an RFC 3339 time. Nothing for UTC.
std::optional<double> offset_hours_in(std::string_view time);

/// A small count in digits or in words, as an RE2 group, and its value.
inline constexpr std::string_view count_pattern =
    R"((\d{1,3}|an?|one|two|couple|three|few|four|several|five|six|seven|eight|nine|ten|eleven|twelve))";
int count_named(const std::string& word);

/// Whether a question asks for a time or a duration.
bool asks_for_time(std::string_view question);

/// Whether a question asks how things stand now.
bool asks_for_latest(std::string_view question);

} // namespace memactor::detail
