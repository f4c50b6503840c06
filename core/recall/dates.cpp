#include "core/recall/dates.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

namespace memactor::detail {
namespace {

using std::chrono::days, std::chrono::weeks, std::chrono::months, std::chrono::years,
    std::chrono::month, std::chrono::year, std::chrono::weekday, std::chrono::sys_days,
    std::chrono::year_month_day, std::chrono::floor, std::chrono::Monday, std::chrono::January;
using groups = std::array<std::string, 4>;

#define MONTH                                                                                      \
  "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?" \
  "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
#define DAY R"((\d{1,2})(?:st|nd|rd|th)?)"
#define YEAR R"(((?:19|20)\d\d))"

unsigned place_among(std::string_view names, std::string_view word) {
  return static_cast<unsigned>(names.find(word.substr(0, 3)) / 4);
}
month month_named(std::string_view word) {
  return month(place_among("jan feb mar apr may jun jul aug sep oct nov dec", word) + 1);
}

/// Words for one time, where they stand in their text, and their readings.
struct mention {
  std::size_t start = 0;
  std::size_t end = 0;
  std::vector<time_span> spans;
  bool lacks_year = false;
};

class span_finder {
public:
  span_finder(std::string_view text, timestamp now)
      : text_(ascii_lower(text)), today_(floor<days>(now)), date_(today_) {}

  /// In the order of the text.
  std::vector<mention> run() {
    static const RE2 east_asian(R"((?:)" YEAR
                                R"( ?[年년] ?)?(\d\d?) ?[月월](?: ?(\d\d?) ?[日号일])?)");
    static const RE2 days_then_month(
        R"(\b(?:between (?:the )?)"
        R"((\d{1,2}(?:st|nd|rd|th)? and (?:the )?\d{1,2})|)"
        R"((\d{1,2}(?:st|nd|rd|th)? ?(?:-|–|to) ?(?:the )?\d{1,2}))(?:st|nd|rd|th)?(?: of)? )" MONTH
        R"(\b(?:,? ?)" YEAR ")?");
    static const RE2 month_then_days(
        R"(\b)" MONTH
        R"( (\d{1,2}(?:st|nd|rd|th)? ?(?:-|–|to) ?\d{1,2})(?:st|nd|rd|th)?\b(?:,? ?)" YEAR ")?");
    static const RE2 part_of_month(
        R"(\b(early|late|mid|(?:start|beginning|middle|end|(?:first|second|third|last) week|(?:first|second) half) of)[ -])" MONTH
        R"(\b(?:,? )" YEAR ")?");
    static const RE2 recent(fmt::format(
        R"(\b(?:past|last|previous) {}(?: of)? (day|week|month|year)s\b|\b(?:past|(?:in|over|during) the last) (week|month|year)\b)",
        count_pattern));
    static const RE2 iso(R"(\b)" YEAR R"([-/](\d\d?)[-/](\d\d?)\b)");
    static const RE2 numeric(R"(\b(\d\d?)[./-](\d\d?)[./-]((?:19|20)?\d\d)\b)");
    static const RE2 day_first(R"(\b)" DAY R"(\.?(?: of)? )" MONTH R"(\b(?:[,.]? ?)" YEAR ")?");
    static const RE2 month_first(R"(\b)" MONTH R"(\.? (?:the )?)" DAY R"(\b(?:,? ?)" YEAR ")?");
    static const RE2 month_and_year(R"(\b)" MONTH R"(\b[,.]?(?: of)? )" YEAR "()");
    static const RE2 month_alone(
        R"(\b(?:in|during|of|since|last|this|and|between|from|to|until|through)[ -])" MONTH
        R"(\b()())");
    static const RE2 season(
        R"(\b(?:(last|this|in the|during the|over the) )?(spring|summer|autumn|fall|winter)\b(?:(?: of)? )" YEAR
        ")?");
    static const RE2 year_alone(R"(\b(?:in|during|of|since|around) )" YEAR R"(\b()())");
    static const RE2 ago(
        fmt::format(R"(\b{}(?: of)? (day|week|month|year)s? (?:ago|back)\b)", count_pattern));
    static const RE2 shifted(
        R"(\b(last|past|previous|this|next|on|since) (week(?:end)?|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day|fri|tues)\b())");
    static const RE2 near(
        R"(\b(day before yesterday|yesterday|last night|today|tonight|this (?:morning|afternoon|evening)|tomorrow|the other day)\b()())");
    each(east_asian, [&](const groups& g) {
      const month named(std::stoi(g[1]));
      if (named.ok()) {
        g[2].empty() ? add_months(g[0], named, 1) : add_day(g[0], named, g[2]);
      }
    });
    each(iso, [&](const groups& g) { add_day(g[0], month(std::stoi(g[1])), g[2]); });
    each(numeric, [&](const groups& g) {
      const auto whole_year = g[2].size() == 2 ? "20" + g[2] : g[2];
      add_day(whole_year, month(std::stoi(g[1])), g[0]);
      if (matched_.find('.') == std::string::npos && g[0] != g[1]) {
        add_day(whole_year, month(std::stoi(g[0])), g[1]);
      }
    });
    each(days_then_month,
         [&](const groups& g) { add_day_range(g[3], month_named(g[2]), g[0] + g[1]); });
    each(month_then_days, [&](const groups& g) { add_day_range(g[2], month_named(g[0]), g[1]); });
    each(day_first, [&](const groups& g) { add_day(g[2], month_named(g[1]), g[0]); });
    each(month_first, [&](const groups& g) { add_day(g[2], month_named(g[0]), g[1]); });
    each(part_of_month, [&](const groups& g) { add_part_of_month(g[2], month_named(g[1]), g[0]); });
    for (const auto* pattern : {&month_and_year, &month_alone}) {
      each(*pattern, [&](const groups& g) { add_months(g[1], month_named(g[0]), 1); });
    }
    each(season, [&](const groups& g) {
      if (!g[0].empty() || !g[2].empty()) {
        add_months(g[2],
                   month(3 + 3 * place_among("spr sum aut win", g[1] == "fall" ? "aut" : g[1])), 3);
      }
    });
    each(year_alone, [&](const groups& g) { add_months(g[0], January, 12); });
    each(recent,
         [&](const groups& g) { add_recent(g[1] + g[2], g[0].empty() ? 1 : count_named(g[0])); });
    each(ago, [&](const groups& g) { add_unit(g[1], -count_named(g[0]), true); });
    each(shifted, [&](const groups& g) {
      add_unit(g[1], g[0] == "next" ? 1 : g[0] == "this" ? 0 : -1, false);
    });
    each(near, [&](const groups& g) { add_near(g[0]); });
    std::ranges::sort(mentions_, {}, &mention::start);
    return std::move(mentions_);
  }

private:
  /// Each match is blanked, so that a looser pattern does not read it again.
  template <class Take>
  void each(const RE2& pattern, Take take) {
    std::array<re2::StringPiece, 5> found;
    for (std::size_t at = 0;
         pattern.Match(text_, at, text_.size(), RE2::UNANCHORED, found.data(), found.size());) {
      matched_ = std::string(found[0]);
      take(groups{std::string(found[1]), std::string(found[2]), std::string(found[3]),
                  std::string(found[4])});
      at = static_cast<std::size_t>(found[0].data() - text_.data());
      note_mention(at);
      text_.replace(at, matched_.size(), matched_.size(), '\t');
    }
  }

  void note_mention(std::size_t at) {
    // A word that may join two times into a range is no part of either.
    static const RE2 joining("^((?:and|between|from|to|until|through|since)[ -])");
    std::string word;
    RE2::PartialMatch(matched_, joining, &word);
    // Without a year, the last such time that has begun is meant.
    if (lacks_year_ && spans_.size() == 2) {
      spans_[spans_[0].since > today_ ? 0 : 1].is_second_guess = true;
    }
    if (!spans_.empty()) {
      mentions_.push_back(
          {at + word.size(), at + matched_.size(), std::exchange(spans_, {}), lacks_year_});
    }
    lacks_year_ = false;
  }

  void add_days(sys_days first, int count) { spans_.push_back({first, first + days(count)}); }

  std::vector<year> years_for(const std::string& given) {
    lacks_year_ = given.empty();
    return given.empty() ? std::vector{date_.year(), date_.year() - years(1)}
                         : std::vector{year(std::stoi(given))};
  }

  void add_day(const std::string& given_year, month in_month, const std::string& given_day) {
    for (const auto in_year : years_for(given_year)) {
      if (const auto date = in_year / in_month / std::stoi(given_day); date.ok()) {
        add_days(date, 1);
      }
    }
  }

  /// `numbers` holds the first day and the last, in words such as "3rd to 5".
  void add_day_range(const std::string& given_year, month in_month, const std::string& numbers) {
    static const RE2 two_numbers(R"((\d+)\D+(\d+))");
    int first = 0;
    int last = 0;
    RE2::PartialMatch(numbers, two_numbers, &first, &last);
    add_days_of_month(given_year, in_month, first, last);
  }

  void add_days_of_month(const std::string& given_year, month in_month, int first, int last) {
    for (const auto in_year : years_for(given_year)) {
      const auto end = std::min(sys_days(in_year / in_month / 1) + days(last),
                                sys_days((in_year / in_month + months(1)) / 1));
      if (const auto start = in_year / in_month / first; start.ok() && sys_days(start) < end) {
        spans_.push_back({sys_days(start), end});
      }
    }
  }

  void add_part_of_month(const std::string& given_year, month in_month, const std::string& part) {
    static const std::map<std::string, std::pair<int, int>> parts{
        {"early", {1, 10}},          {"start of", {1, 10}},      {"beginning of", {1, 10}},
        {"mid", {11, 20}},           {"middle of", {11, 20}},    {"late", {21, 31}},
        {"end of", {21, 31}},        {"first week of", {1, 7}},  {"second week of", {8, 14}},
        {"third week of", {15, 21}}, {"last week of", {24, 31}}, {"first half of", {1, 15}},
        {"second half of", {16, 31}}};
    const auto [first, last] = parts.at(part);
    add_days_of_month(given_year, in_month, first, last);
  }

  /// The time that ends with today.
  void add_recent(const std::string& unit, int count) {
    static const std::map<std::string, int> days_in{
        {"day", 1}, {"week", 7}, {"month", 31}, {"year", 365}};
    const auto length = count * days_in.at(unit);
    add_days(today_ - days(length), length + 1);
  }

  void add_months(const std::string& given_year, month first, int count) {
    for (const auto in_year : years_for(given_year)) {
      spans_.push_back(
          {sys_days(in_year / first / 1), sys_days((in_year / first + months(count)) / 1)});
    }
  }

  void add_unit(const std::string& unit, int shift, bool counted) {
    const auto monday = today_ - (weekday(today_) - Monday);
    if (unit == "day") {
      add_days(today_ + days(shift), 1);
    } else if (unit == "week") {
      add_days((counted ? today_ - days(3) : monday) + weeks(shift), 7);
    } else if (unit == "weekend") {
      add_days(monday + days(5) + weeks(shift), 2);
    } else if (unit == "month") {
      const auto first = date_.year() / date_.month() + months(shift);
      spans_.push_back({sys_days(first / 1), sys_days((first + months(1)) / 1)});
    } else if (unit == "year") {
      add_months(std::to_string(static_cast<int>(date_.year()) + shift), January, 12);
    } else {
      const weekday named(place_among("sun mon tue wed thu fri sat", unit));
      const auto before = today_ - days(1) - (weekday(today_ - days(1)) - named);
      add_days(shift < 0    ? before
               : shift == 0 ? monday + (named - Monday)
                            : today_ + days(1) + (named - weekday(today_ + days(1))),
               1);
    }
  }

  void add_near(const std::string& words) {
    if (words == "the other day") {
      add_days(today_ - days(6), 6);
    } else {
      const int shift = words == "tomorrow"                             ? 1
                        : words.starts_with("day")                      ? -2
                        : words == "yesterday" || words == "last night" ? -1
                                                                        : 0;
      add_days(today_ + days(shift), 1);
    }
  }

  std::string text_;
  std::string matched_;
  sys_days today_;
  year_month_day date_;
  /// The readings of the match in hand.
  std::vector<time_span> spans_;
  bool lacks_year_ = false;
  std::vector<mention> mentions_;
};

/// Its spans are by the local clock, as if that were UTC.
std::vector<mention> mentions_in(std::string_view text, const local_time& now) {
  constexpr std::size_t max_read_bytes = 4096;
  // One cheap look spares most texts the dozen patterns.
  static const RE2 hint(
      R"((?i)\d|day|night|morning|afternoon|evening|tomorrow|\b(?:ago|back|last|past|previous|this|next|in|during|of|since|early|late|mid|and|the|on|from|to)[ -](?:\w+ (?:of )?)?(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|week|month|year|fri|tues|spring|summer|autumn|fall|winter)|\b(?:ago|back)\b)");
  text = prefix_of(text, max_read_bytes);
  return RE2::PartialMatch(text, hint) ? span_finder(text, now.instant + now.offset).run()
                                       : std::vector<mention>();
}

std::vector<time_span> spans_of(const std::vector<mention>& mentions, const local_time& now) {
  std::vector<time_span> spans;
  for (const auto& each : mentions) {
    for (const auto& span : each.spans) {
      spans.push_back({span.since - now.offset, span.until - now.offset, span.is_second_guess});
    }
  }
  return spans;
}

const time_span& likeliest(const mention& time) {
  return *std::ranges::min_element(time.spans, {}, &time_span::is_second_guess);
}

/// Where a range starts. Without a year of its own, that is the last such day before its end.
timestamp start_of_range(const mention& first, timestamp end) {
  const auto given = likeliest(first).since;
  if (!first.lacks_year) {
    return given;
  }
  const year_month_day date(floor<days>(given));
  const auto end_year = year_month_day(floor<days>(end)).year();
  const sys_days same_year(end_year / date.month() / date.day());
  return same_year < end ? same_year : sys_days((end_year - years(1)) / date.month() / date.day());
}

std::vector<mention> with_ranges(std::vector<mention> mentions, std::string_view text,
                                 const local_time& now) {
  static const RE2 joined(R"((?i)\s*(?:to|until|till|through|-|–)\s*(?:the )?(?:in )?)");
  static const RE2 and_word(R"((?i)\s*and\s*(?:the )?)");
  static const RE2 between(R"((?i)\bbetween (?:the )?$)");
  static const RE2 since(R"((?i)\bsince (?:the )?$)");
  std::vector<mention> ranges;
  for (auto each = mentions.begin(); each != mentions.end(); ++each) {
    const auto before = text.substr(0, each->start);
    const auto next = each + 1;
    const auto gap = next != mentions.end() ? text.substr(each->end, next->start - each->end) : "";
    const bool has_end = RE2::FullMatch(gap, joined) ||
                         (RE2::FullMatch(gap, and_word) && RE2::PartialMatch(before, between));
    if (has_end || RE2::PartialMatch(before, since)) {
      const timestamp tomorrow = floor<days>(now.instant + now.offset) + days(1);
      const auto end = has_end ? likeliest(*next).until : tomorrow;
      if (const auto start = start_of_range(*each, end); start < end) {
        const auto first = each->start;
        each += has_end ? 1 : 0;
        ranges.push_back({first, each->end, {{start, end}}});
        continue;
      }
    }
    ranges.push_back(*each);
  }
  return ranges;
}

#undef MONTH
#undef DAY
#undef YEAR

} // namespace

int count_named(const std::string& word) {
  static const std::map<std::string, int> counts{
      {"a", 1},     {"an", 1},   {"one", 1},     {"two", 2},     {"couple", 2}, {"three", 3},
      {"few", 3},   {"four", 4}, {"several", 4}, {"five", 5},    {"six", 6},    {"seven", 7},
      {"eight", 8}, {"nine", 9}, {"ten", 10},    {"eleven", 11}, {"twelve", 12}};
  return is_digit(word[0]) ? std::stoi(word) : counts.at(word);
}

std::vector<time_span> spans_in(std::string_view text, const local_time& now) {
  return spans_of(mentions_in(text, now), now);
}

question_times times_in_question(std::string_view question, const local_time& now) {
  const auto mentions = with_ranges(mentions_in(question, now), question, now);
  std::string rest(question);
  for (const auto& each : mentions) {
    rest.replace(each.start, each.end - each.start, each.end - each.start, ' ');
  }
  return {spans_of(mentions, now), std::move(rest)};
}

std::optional<double> offset_hours_in(std::string_view time) {
  static const RE2 offset(R"(\d:\d\d(?:\.\d+)? ?([+-])(\d\d):?(\d\d)$)");
  std::string sign;
  int hours = 0;
  int minutes = 0;
  if (!RE2::PartialMatch(time, offset, &sign, &hours, &minutes) || hours + minutes == 0) {
    return std::nullopt;
  }
  return (sign == "-" ? -1 : 1) * (hours + minutes / 60.0);
}

bool asks_for_latest(std::string_view question) {
  static const RE2 pattern(
      R"((?i)\b(?:current(?:ly)?|latest|newest|most recent|nowadays|these days|at present)\b|\bnow\W*$)");
  return RE2::PartialMatch(question, pattern);
}

bool asks_for_time(std::string_view question) {
  static const RE2 pattern(
      R"((?i)^\W*(?:\w+ )?when\b|\bhow long\b|\b(?:what|which|how many) (?:year|month|week|day|date|time)s?\b)");
  return RE2::PartialMatch({question.data(), question.size()}, pattern);
}

} // namespace memactor::detail
