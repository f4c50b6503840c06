#include "frontends/transfer/dates.hpp"

#include "frontends/support.hpp"

#include <re2/re2.h>

#include <charconv>
#include <cmath>
#include <map>

namespace memactor::frontend {
namespace {

namespace chrono = std::chrono;

struct civil_date {
  int year = 0;
  int month = 0;
  int day = 0;
};

/// Takes the first match out of `text`.
template <class... Groups>
bool extract(std::string& text, const RE2& pattern, Groups*... groups) {
  return RE2::PartialMatch(text, pattern, groups...) && RE2::Replace(&text, pattern, " ");
}

int full_year(int year) { return year >= 100 ? year : year + (year < 70 ? 2000 : 1900); }

/// Any start of the name will do. 0 for a word that is no month.
int month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const auto* found =
      std::ranges::find_if(months, [&](std::string_view month) { return month.starts_with(word); });
  return found == months.end() ? 0 : static_cast<int>(found - months.begin()) + 1;
}

const RE2& numeric_date() {
  static const RE2 pattern(R"(\b(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\b)");
  return pattern;
}

std::optional<civil_date> take_date(std::string& text, std::string_view whole,
                                    const std::function<date_order()>& order) {
  static const RE2 year_first(
      R"(\b(\d{4})(?:[-/.]|年) ?(\d{1,2})(?:[-/.]|月) ?(\d{1,2})(?:日|\b))");
  static const RE2 compact(R"(\b(\d{4})(\d\d)(\d\d)\b)");
  static const RE2 day_then_name(
      R"(\b(\d{1,2})(?:st|nd|rd|th|\.)?(?: of)?[ /-]*([a-z]{3,9})[ ,./-]+(\d{4}|\d\d)\b)");
  static const RE2 name_then_day(
      R"(\b([a-z]{3,9})[ ./-]+(\d{1,2})(?:st|nd|rd|th)?[ ,/-]+(\d{4}|\d\d)\b)");
  civil_date date;
  std::string word;
  if (extract(text, year_first, &date.year, &date.month, &date.day) ||
      extract(text, compact, &date.year, &date.month, &date.day)) {
    return date;
  }
  if (extract(text, day_then_name, &date.day, &word, &date.year) ||
      extract(text, name_then_day, &word, &date.day, &date.year)) {
    return civil_date{full_year(date.year), month_named(word), date.day};
  }
  if (!extract(text, numeric_date(), &date.day, &word, &date.month, &date.year)) {
    return std::nullopt;
  }
  auto known =
      word == "." || date.day == date.month ? date_order::day_first : order_shown_by(whole);
  known = known == date_order::unknown ? order() : known;
  if (known == date_order::unknown) {
    invalid("'{}' could be day first or month first; give --date-order dmy or --date-order mdy",
            whole);
  }
  if (known == date_order::month_first) {
    std::swap(date.day, date.month);
  }
  return civil_date{full_year(date.year), date.month, date.day};
}

/// The zone as RFC 3339 writes it, or nothing for one that is not known.
std::optional<std::string> zone_offset(const std::string& zone) {
  // CST, IST and BST each name several zones, so they are refused.
  static const std::map<std::string, std::string> named{
      {"", "Z"},          {"z", "Z"},        {"utc", "Z"},      {"gmt", "Z"},
      {"est", "-05:00"},  {"edt", "-04:00"}, {"cdt", "-05:00"}, {"mst", "-07:00"},
      {"mdt", "-06:00"},  {"pst", "-08:00"}, {"pdt", "-07:00"}, {"cet", "+01:00"},
      {"cest", "+02:00"}, {"jst", "+09:00"}};
  static const RE2 numeric(R"((?:utc|gmt)?([+-])(\d\d?):?(\d\d)?)");
  std::string sign;
  std::string hours;
  std::string minutes;
  if (RE2::FullMatch(zone, numeric, &sign, &hours, &minutes)) {
    return fmt::format("{}{:0>2}:{:0>2}", sign, hours, minutes);
  }
  const auto found = named.find(zone);
  return found == named.end() ? std::nullopt : std::optional(found->second);
}

/// The clock and zone as RFC 3339 writes them.
std::optional<std::string> take_clock(std::string& text) {
  static const RE2 clock(
      R"(\b(\d{1,2})(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\b\.?)?| ?([ap])\.?m\b\.?))"
      R"( ?((?:utc|gmt)?[+-]\d\d?:?(?:\d\d)?\b|(?:z|utc|[a-z]{2,3}t)\b)?(?: utc| \([a-z ]+\))?)");
  int hour = 0;
  std::array<std::string, 6> parts;
  auto& [minute, second, fraction, half, bare_half, zone] = parts;
  if (!extract(text, clock, &hour, &minute, &second, &fraction, &half, &bare_half, &zone)) {
    return "00:00:00Z";
  }
  half += bare_half;
  const auto offset = zone_offset(zone);
  if (!offset || (!half.empty() && hour > 12)) {
    return std::nullopt;
  }
  hour = half.empty() ? hour : hour % 12 + (half == "p" ? 12 : 0);
  return fmt::format("{:02}:{:0>2}:{:0>2}.{}0{}", hour, minute, second, fraction, *offset);
}

std::optional<timestamp> from_number(std::string_view text) {
  const auto digits = replaced(std::string(text), ',', '.');
  double number = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number,
                                             std::chars_format::fixed);
  if (status != std::errc() || end != digits.data() + digits.size() ||
      (text.size() == 8 && number >= 1e7)) {
    return std::nullopt;
  }
  // A spreadsheet counts days from the end of 1899; these are the years 1954 to 2119.
  constexpr double unix_epoch_serial = 25'569;
  if (number >= 20'000 && number < 80'000) {
    return timestamp(chrono::seconds(std::llround((number - unix_epoch_serial) * 86'400)));
  }
  if (number > 0 && number < 1e8) {
    invalid("'{}' is too small for Unix seconds; write the date out", text);
  }
  constexpr double first_in_milliseconds = 1e11;
  return unwrap(
      parse_time(fmt::format("{}", number >= first_in_milliseconds ? number / 1000 : number)));
}

} // namespace

date_order order_shown_by(std::string_view text) {
  int first = 0;
  int second = 0;
  std::string separator;
  if (!RE2::PartialMatch({text.data(), text.size()}, numeric_date(), &first, &separator, &second) ||
      (first <= 12 && second <= 12)) {
    return date_order::unknown;
  }
  return first > 12 ? date_order::day_first : date_order::month_first;
}

timestamp read_time(std::string_view text, const std::function<date_order()>& order) {
  constexpr std::size_t max_bytes = 100;
  text = trimmed(text);
  if (text.size() > max_bytes) {
    invalid("this is too long to be a time");
  }
  if (const auto time = from_number(text)) {
    return *time;
  }
  if (const auto exact = parse_time(text); exact && text.find(':') != std::string_view::npos) {
    return *exact;
  }
  static const RE2 compact_clock(R"((\d{8})t(\d\d)(\d\d)(\d\d))");
  static const RE2 joint(R"((\d)t(\d))");
  static const RE2 spaces(R"([\s\x{A0}\x{202F}]+)");
  static const RE2 filler(
      R"(\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|at|on|the)\b)");
  auto rest = ascii_lower(text);
  RE2::Replace(&rest, compact_clock, R"(\1 \2:\3:\4)");
  RE2::Replace(&rest, joint, R"(\1 \2)");
  RE2::GlobalReplace(&rest, filler, " ");
  RE2::GlobalReplace(&rest, spaces, " ");
  const auto clock = take_clock(rest);
  const auto date = take_date(rest, text, order);
  if (clock && date && trimmed(rest, " ,.-").empty()) {
    if (const auto time = parse_time(
            fmt::format("{:04}-{:02}-{:02}T{}", date->year, date->month, date->day, *clock))) {
      return *time;
    }
  }
  invalid("'{}' is not a time that can be read; write it as 2025-07-25 14:30 or "
          "2025-07-25T14:30:00+02:00",
          text);
}

timestamp read_time_value(const boost::json::value& given,
                          const std::function<date_order()>& order) {
  return read_time(given.is_string() ? std::string(given.get_string()) : write_json(given), order);
}

} // namespace memactor::frontend
