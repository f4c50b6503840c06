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

std::optional<timestamp> parse_rfc3339(std::string_view text) {
  static const RE2 pattern(
      R"((\d{4})-(\d\d)-(\d\d)[Tt ](\d\d):(\d\d):(\d\d)(?:\.(\d+))?([Zz]|[+-]\d\d:\d\d))");
  int year = 0;
  unsigned month = 0;
  unsigned day = 0;
  int hour = 0;
  int minute = 0;
  int second = 0;
  std::string fraction;
  std::string zone;
  if (!RE2::FullMatch({text.data(), text.size()}, pattern, &year, &month, &day, &hour, &minute,
                      &second, &fraction, &zone)) {
    return std::nullopt;
  }
  const chrono::year_month_day date{chrono::year(year), chrono::month(month), chrono::day(day)};
  const int zone_hours = zone.size() > 1 ? std::stoi(zone.substr(1, 2)) : 0;
  const int zone_minutes = zone.size() > 1 ? std::stoi(zone.substr(4, 2)) : 0;
  if (!date.ok() || hour > 23 || minute > 59 || second > 60 || zone_hours > 23 ||
      zone_minutes > 59) {
    return std::nullopt;
  }
  const int offset = (zone[0] == '-' ? -1 : 1) * (zone_hours * 60 + zone_minutes);
  fraction.resize(6, '0');
  const timestamp time = chrono::sys_days(date) + chrono::hours(hour) +
                         chrono::minutes(minute - offset) + chrono::seconds(second) +
                         chrono::microseconds(std::stoi(fraction));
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
