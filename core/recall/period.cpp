#include "core/recall/period.hpp"

#include "core/recall/date_words.hpp"
#include "core/recall/ordinals.hpp"

namespace memactor::detail {
namespace {

/// People tell of things in the days after them, and of plans just before.
constexpr double days_after_to_halve = 5;
constexpr double days_before_to_halve = 1;
constexpr int max_spoken_ratio = 8;
/// A session that was written to this recently is the present one, and not the last.
constexpr std::chrono::minutes ongoing_within(30);

double nearness_to(const time_span& span, timestamp time) {
  const auto days_after = age_seconds(span.until, time) / 86'400;
  const auto days_before = age_seconds(time, span.since) / 86'400;
  return std::exp2(-days_after / days_after_to_halve - days_before / days_before_to_halve);
}

struct conversation {
  timestamp began;
  timestamp ended;
  seq_t session = 0;
};

/// The sessions with turns that the caller may see, and that had begun by `now`. Oldest first.
std::vector<conversation> conversations_in(const reader& filtered, timestamp now) {
  // A conversation keeps its number whatever a search is narrowed to.
  const auto bank = filtered.with_filter(
      {.max_sensitivity = filtered.filter().max_sensitivity, .at = filtered.filter().at});
  const auto counts = [&](seq_t seq) {
    return bank.state().at(seq).time <= now && bank.shows(seq);
  };
  std::vector<conversation> ordered;
  bank.view().histories.for_each([&](seq_t session, const auto& history) {
    const auto first = std::find_if(history.turns.begin(), history.turns.end(), counts);
    if (session == 0 || first == history.turns.end()) {
      return;
    }
    auto last = history.turns.end() - 1;
    while (!counts(*last)) {
      last = last - 1;
    }
    ordered.push_back({bank.state().at(*first).time, bank.state().at(*last).time, session});
  });
  std::ranges::sort(ordered, {}, &conversation::session);
  std::ranges::stable_sort(ordered, {}, &conversation::began);
  return ordered;
}

/// The session at a place from the start, or before the present one. 0 if there is none.
seq_t session_at(const reader& bank, int place, timestamp now) {
  auto all = conversations_in(bank, now);
  if (place < 0 && all.size() > 1 && now - all.back().ended < ongoing_within) {
    all.pop_back();
  }
  const auto index = place > 0 ? place - 1 : std::ssize(all) + place;
  return index >= 0 && index < std::ssize(all) ? all[static_cast<std::size_t>(index)].session : 0;
}

} // namespace

period::period(std::span<const reader> banks, std::string_view question, const local_time& now) {
  auto times = times_in_question(with_dates_in_english(question), now);
  rest_ = std::move(times.rest);
  spans_ = std::move(times.spans);
  const auto place = take_conversation_place(rest_);
  // "Our first chat in May" is not the first of all.
  if (!place || !spans_.empty()) {
    return;
  }
  for (const auto& bank : banks) {
    if (const auto session = session_at(bank, *place, now.instant)) {
      sessions_.emplace(bank.state().id, session);
    }
  }
}

std::optional<int> period::reading_for(const reader& bank, const entry& item) const {
  if (sessions_.contains({bank.state().id, item.session})) {
    return 0;
  }
  std::optional<int> best;
  for (const auto& span : spans_) {
    if (span.since <= item.time && item.time < span.until) {
      best = std::min(best.value_or(1), span.is_second_guess ? 1 : 0);
    }
  }
  return best;
}

void period::for_each_item(const reader& bank, const std::function<void(seq_t, int reading)>& visit,
                           const std::function<bool(timestamp)>& is_too_old) const {
  for (const auto& [bank_id, session] : sessions_) {
    if (bank_id == bank.state().id) {
      for (const auto seq : bank.view().histories[session].turns) {
        visit(seq, 0);
      }
    }
  }
  const auto& index = *bank.view().index;
  for (auto part = index.rbegin(); part != index.rend(); ++part) {
    const auto& within = (*part)->extremes();
    const auto reaches = [&](const time_span& span) {
      return span.since <= within.latest && within.earliest < span.until;
    };
    if (std::ranges::none_of(spans_, reaches) || (is_too_old && is_too_old(within.latest))) {
      continue;
    }
    for (auto seq = std::min((*part)->end() - 1, bank.head()); seq >= (*part)->first(); --seq) {
      if (const auto reading = reading_for(bank, bank.state().at(seq))) {
        visit(seq, *reading);
      }
    }
  }
}

double period::nearness(const reader& bank, const entry& item) const {
  if (!sessions_.empty()) {
    return sessions_.contains({bank.state().id, item.session}) ? 1 : 0;
  }
  return nearness_within(item.time, item.time);
}

double period::nearness_within(timestamp earliest, timestamp latest) const {
  double best = sessions_.empty() ? 0 : 1;
  for (const auto& span : spans_) {
    best = std::max(best, nearness_to(span, std::clamp(span.since, earliest, latest)));
  }
  return best;
}

bool period::is_among(std::span<const time_span> spoken) const {
  return std::ranges::any_of(spoken, [&](const time_span& own) {
    return std::ranges::any_of(spans_, [&](const time_span& span) {
      return own.overlaps(span) &&
             (own.until - own.since) / max_spoken_ratio <= span.until - span.since;
    });
  });
}

} // namespace memactor::detail
