#include "core/recall/dates.hpp"

#include "core/base/text.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <map>

namespace memactor::detail {
namespace {

using std::chrono::days, std::chrono::weeks, std::chrono::months, std::chrono::years,
    std::chrono::month, std::chrono::year, std::chrono::weekday, std::chrono::sys_days,
    std::chrono::year_month_day, std::chrono::floor, std::chrono::Monday, std::chrono::January;
using groups = std::array<std::string, 3>;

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

int count_named(const std::string& word) {
  static const std::map<std::string, int> counts{
      {"a", 1},     {"an", 1},    {"one", 1},   {"two", 2},     {"couple", 2},
      {"three", 3}, {"few", 3},   {"four", 4},  {"several", 4}, {"five", 5},
      {"six", 6},   {"seven", 7}, {"eight", 8}, {"nine", 9},    {"ten", 10}};
  return is_digit(word[0]) ? std::stoi(word) : counts.at(word);
}

class span_finder {
public:
  span_finder(std::string_view text, timestamp now)
      : text_(ascii_lower(text)), today_(floor<days>(now)), date_(today_) {}

  std::vector<time_span> run() {
    static const RE2 iso(R"(\b)" YEAR R"([-/](\d\d?)[-/](\d\d?)\b)");
    static const RE2 numeric(R"(\b(\d\d?)[./-](\d\d?)[./-]((?:19|20)?\d\d)\b)");
    static const RE2 day_first(R"(\b)" DAY R"(\.?(?: of)? )" MONTH R"(\b(?:[,.]? ?)" YEAR ")?");
    static const RE2 month_first(R"(\b)" MONTH R"(\.? (?:the )?)" DAY R"(\b(?:,? ?)" YEAR ")?");
    static const RE2 month_and_year(R"(\b)" MONTH R"(\b[,.]?(?: of)? )" YEAR "()");
    static const RE2 month_alone(
        R"(\b(?:in|during|of|since|last|this|early|late|mid|and)[ -])" MONTH R"(\b()())");
    static const RE2 season(
        R"(\b(?:(last|this|in the|during the|over the) )?(spring|summer|autumn|fall|winter)\b(?:(?: of)? )" YEAR
        ")?");
    static const RE2 year_alone(R"(\b(?:in|during|of|since|around) )" YEAR R"(\b()())");
    static const RE2 ago(
        R"(\b(\d{1,3}|an?|one|two|couple|three|few|four|several|five|six|seven|eight|nine|ten)(?: of)? (day|week|month|year)s? (?:ago|back)\b())");
    static const RE2 shifted(
        R"(\b(last|past|this|next|on) (week(?:end)?|month|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day|fri|tues)\b())");
    static const RE2 near(
        R"(\b(day before yesterday|yesterday|last night|today|tonight|this morning|tomorrow|the other day)\b()())");
    each(iso, [&](const groups& g) { add_day(g[0], month(std::stoi(g[1])), g[2]); });
    each(numeric, [&](const groups& g) {
      const auto whole_year = g[2].size() == 2 ? "20" + g[2] : g[2];
      add_day(whole_year, month(std::stoi(g[1])), g[0]);
      if (matched_.find('.') == std::string::npos && g[0] != g[1]) {
        add_day(whole_year, month(std::stoi(g[0])), g[1]);
      }
    });
    each(day_first, [&](const groups& g) { add_day(g[2], month_named(g[1]), g[0]); });
    each(month_first, [&](const groups& g) { add_day(g[2], month_named(g[0]), g[1]); });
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
    each(ago, [&](const groups& g) { add_unit(g[1], -count_named(g[0]), true); });
    each(shifted, [&](const groups& g) {
      add_unit(g[1], g[0] == "next" ? 1 : g[0] == "this" ? 0 : -1, false);
    });
    each(near, [&](const groups& g) { add_near(g[0]); });
    return std::move(spans_);
  }

private:
  /// Each match is blanked, so that a looser pattern does not read it again.
  template <class Take>
  void each(const RE2& pattern, Take take) {
    std::array<re2::StringPiece, 4> found;
    for (std::size_t at = 0;
         pattern.Match(text_, at, text_.size(), RE2::UNANCHORED, found.data(), found.size());) {
      matched_ = std::string(found[0]);
      take(groups{std::string(found[1]), std::string(found[2]), std::string(found[3])});
      at = static_cast<std::size_t>(found[0].data() - text_.data());
      text_.replace(at, matched_.size(), matched_.size(), ' ');
    }
  }

  void add_days(sys_days first, int count) { spans_.push_back({first, first + days(count)}); }

  std::vector<year> years_for(const std::string& given) const {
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
  std::vector<time_span> spans_;
};

#undef MONTH
#undef DAY
#undef YEAR

} // namespace

std::vector<time_span> spans_in(std::string_view text, timestamp now) {
  constexpr std::size_t max_read_bytes = 4096;
  // One cheap look spares most texts the dozen patterns.
  static const RE2 hint(
      R"((?i)\d|day|night|morning|tomorrow|\b(?:ago|back|last|past|this|next|in|during|of|since|early|late|mid|and|the|on)[ -](?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|week|month|year|fri|tues|spring|summer|autumn|fall|winter)|\b(?:ago|back)\b)");
  text = prefix_of(text, max_read_bytes);
  return RE2::PartialMatch({text.data(), text.size()}, hint) ? span_finder(text, now).run()
                                                             : std::vector<time_span>();
}

bool asks_for_time(std::string_view question) {
  static const RE2 pattern(
      R"((?i)^\W*(?:\w+ )?when\b|\bhow long\b|\b(?:what|which|how many) (?:year|month|week|day|date|time)s?\b)");
  return RE2::PartialMatch({question.data(), question.size()}, pattern);
}

} // namespace memactor::detail
