#include "core/base/time.hpp"

#include "core/base/failure.hpp"
#include "core/base/text.hpp"

#include <memactor/json.hpp>

#include <re2/re2.h>

#include <charconv>

namespace memactor {
namespace {

namespace chrono = std::chrono;

constexpr double first_second = -62'135'596'800;
constexpr double end_second = 253'402'300'800;

int digits_at(std::string_view text, std::size_t start, std::size_t count) {
  int number = 0;
  std::from_chars(text.data() + start, text.data() + start + count, number);
  return number;
}

std::optional<timestamp> parse_rfc3339(std::string_view text) {
  // The fields have fixed places, and capturing them is most of what RE2 would spend.
  static const RE2 pattern(R"(\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(?:\.\d+)?(?:[Zz]|[+-]\d\d:\d\d))");
  if (!RE2::FullMatch({text.data(), text.size()}, pattern)) {
    return std::nullopt;
  }
  const chrono::year_month_day date =
      chrono::year(digits_at(text, 0, 4)) / digits_at(text, 5, 2) / digits_at(text, 8, 2);
  const int hour = digits_at(text, 11, 2);
  const int minute = digits_at(text, 14, 2);
  const int second = digits_at(text, 17, 2);
  const auto zone = text.substr(text.find_last_of("Zz+-"));
  const auto dotted_fraction = text.substr(19, text.size() - 19 - zone.size());
  std::string fraction(dotted_fraction.substr(dotted_fraction.empty() ? 0 : 1));
  const int zone_hours = zone.size() > 1 ? digits_at(zone, 1, 2) : 0;
  const int zone_minutes = zone.size() > 1 ? digits_at(zone, 4, 2) : 0;
  if (!date.ok() || hour > 23 || minute > 59 || second > 60 || zone_hours > 23 ||
      zone_minutes > 59) {
    return std::nullopt;
  }
  const int offset = (zone[0] == '-' ? -1 : 1) * (zone_hours * 60 + zone_minutes);
  fraction.resize(6, '0');
  const timestamp time = chrono::sys_days(date) + chrono::hours(hour) +
                         chrono::minutes(minute - offset) + chrono::seconds(second) +
                         chrono::microseconds(digits_at(fraction, 0, 6));
  return detail::is_writable(time) ? std::optional(time) : std::nullopt;
}

} // namespace

bool detail::is_writable(timestamp time) {
  const auto second =
      static_cast<double>(chrono::floor<chrono::seconds>(time).time_since_epoch().count());
  return second >= first_second && second < end_second;
}

timestamp detail::from_unix_seconds(double seconds) {
  if (std::isnan(seconds) || seconds < first_second || seconds >= end_second) {
    invalid("{} Unix seconds is outside the years 1 to 9999; is it in milliseconds?", seconds);
  }
  const double whole = std::floor(seconds);
  return from_micros(static_cast<std::int64_t>(whole) * 1'000'000 +
                     std::llround((seconds - whole) * 1e6));
}

std::string format_time(timestamp time) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time - day);
  auto text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                          static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                          clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  if (const auto micros = clock.subseconds().count(); micros != 0) {
    text += fmt::format(".{:06}", micros);
  }
  return text + 'Z';
}

result<timestamp> parse_time(std::string_view text) {
  return detail::attempt([&] {
    double seconds = 0;
    const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), seconds);
    if (status == std::errc() && end == text.data() + text.size()) {
      return detail::from_unix_seconds(seconds);
    }
    if (const auto time = parse_rfc3339(text)) {
      return *time;
    }
    detail::invalid("{} is not a time; use RFC 3339, as in 2025-07-25T02:00:00Z, or Unix seconds",
                    detail::quoted(text));
  });
}

} // namespace memactor
