// Questions that name only a time, generated over the sessions of LoCoMo.

#include "bench/recall_sets.hpp"

#include <fmt/chrono.h>

#include <random>

namespace memactor::bench {
namespace {

using std::chrono::days;

constexpr std::size_t hits_asked = 10;

/// The tuning half and the untouched half are asked in different words.
constexpr std::array tuning_frames{"What did we talk about {}?",
                                   "What did we go over {}?",
                                   "What happened {}?",
                                   "Remind me what was discussed {}.",
                                   "Give me a recap of what came up {}",
                                   "What was on our minds {}?"};
constexpr std::array untouched_frames{
    "Which topics did we get into {}?", "Can you sum up what was said {}?",
    "{}, what were we chatting about?", "I forget what we covered {}",
    "What did I share with you {}?",    "Anything worth noting {}?"};

struct asked_time {
  std::string category;
  std::string words;
  timestamp now;
  timestamp since;
  timestamp until;
};

std::string spelt(timestamp time, std::string_view form) {
  const auto parts = fmt::gmtime(std::chrono::system_clock::to_time_t(time));
  return fmt::format(fmt::runtime(form), parts, parts.tm_mday);
}

std::vector<asked_time> times_for(const std::vector<session_info>& sessions, std::size_t index) {
  static const std::array ordinals{"first", "second", "third",   "fourth",
                                   "fifth", "sixth",  "seventh", "eighth"};
  const auto& session = sessions[index];
  const timestamp day = std::chrono::floor<days>(session.since);
  const auto noon = day + std::chrono::hours(12);
  const auto end = sessions.back().until + days(2);
  const auto after = session.until + std::chrono::seconds(1);
  const std::chrono::year_month_day date(std::chrono::floor<days>(day));
  const timestamp month = std::chrono::sys_days(date.year() / date.month() / 1);
  const timestamp next_month =
      std::chrono::sys_days((date.year() / date.month() + std::chrono::months(1)) / 1);
  std::vector<asked_time> times;
  for (const auto* form :
       {"on {1} {0:%B %Y}", "on {0:%B} {1}", "on {0:%F}", "on {0:%A, %b} {1}, {0:%Y}"}) {
    times.push_back({"a date", spelt(day, form), noon + days(40), day, day + days(1)});
  }
  times.push_back({"a relative day", "yesterday", noon + days(1), day, day + days(1)});
  times.push_back({"a relative day", "three days ago", noon + days(3), day, day + days(1)});
  times.push_back(
      {"a relative day", spelt(day, "last {0:%A}"), noon + days(4), day, day + days(1)});
  times.push_back({"a span", spelt(day, "in {0:%B %Y}"), end, month, next_month});
  times.push_back({"a span", "in the past week", noon + days(5), noon - days(3), noon + days(6)});
  times.push_back(
      {"a span", "over the last 10 days", noon + days(2), noon - days(9), noon + days(3)});
  times.push_back(
      {"a span",
       spelt(day - days(6), "between {1} {0:%B} and ") + spelt(day + days(6), "{1} {0:%B %Y}"), end,
       day - days(6), day + days(7)});
  times.push_back({"a span", spelt(day - days(3), "since {0:%B} {1}"), noon + days(9),
                   day - days(3), day + days(10)});
  times.push_back(
      {"a conversation", "last time", after + std::chrono::hours(3), session.since, after});
  if (index < ordinals.size()) {
    times.push_back({"a conversation", fmt::format("in our {} conversation", ordinals.at(index)),
                     end, session.since, after});
  }
  if (const auto back = sessions.size() - index; back > 1) {
    times.push_back(
        {"a conversation", fmt::format("{} chats ago", back), end, session.since, after});
  }
  return times;
}

} // namespace

bool run_time_questions(const runtime& memory, const question_visitor& visit) {
  std::mt19937 random(1);
  auto banks = unwrap(memory.banks({.page = {.limit = 1000}})).banks;
  std::erase_if(banks, [](const auto& bank) { return !bank.name.starts_with("conv-"); });
  std::ranges::sort(banks, {}, [](const auto& bank) { return bank.name; });
  for (const auto& bank : banks) {
    const bool is_for_tuning = is_tuning_conversation(bank.name);
    const auto sessions = unwrap(memory.sessions({bank.name})).sessions;
    for (std::size_t index = 1; index < sessions.size(); index += 5) {
      for (const auto& time : times_for(sessions, index)) {
        const auto& frames = is_for_tuning ? tuning_frames : untouched_frames;
        const auto score = [time](const recall_reply& reply) {
          const auto within = std::ranges::count_if(reply.hits, [&](const recall_hit& hit) {
            return time.since <= hit.item.time && hit.item.time < time.until;
          });
          return recall_scores{{"Time only", static_cast<double>(within) / hits_asked}};
        };
        visit({{.bank = bank.name,
                .query = fmt::format(fmt::runtime(frames.at(random() % frames.size())), time.words),
                .k = hits_asked,
                .now = time.now},
               is_for_tuning,
               score,
               time.category});
      }
    }
  }
  return !banks.empty();
}

} // namespace memactor::bench
