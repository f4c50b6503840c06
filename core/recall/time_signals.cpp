// The signals that go by when things were said.

#include "core/recall/signals.hpp"

namespace memactor::detail {
namespace {

/// For an item that speaks of the named time; more if it was written far from it.
constexpr double spoken_time_factor = 1.3;
constexpr double spoken_time_extra = 0.8;
/// For an item that names any time, when the question asks for one.
constexpr double dated_answer_factor = 1.4;
/// Items that cover this share of what the best one covers are rival statements.
constexpr double rival_coverage = 0.8;
constexpr double latest_gain = 0.6;

} // namespace

void score_time(candidate_pool& pool) {
  const auto& asked = pool.asked();
  if (asked.time.is_empty() && !asked.wants_time) {
    return;
  }
  // In a long request, "today" is mostly said in passing.
  const auto words = static_cast<double>(std::max<std::size_t>(asked.subject.size(), 1));
  const auto alone = asked.weights.time_alone / (words * words);
  for (auto& each : pool.all()) {
    const auto near = asked.time.nearness(*each.bank, each.known());
    each.from(recall_signal::time) += asked.time.reading_for(*each.bank, each.known()) ? alone : 0;
    each.scale(recall_signal::time, 1 + asked.weights.time * near);
  }
  for (auto* each : pool.loaded_leaders(read_leaders)) {
    const auto spoken = asked.times_in(*each->full, each->known().time);
    if (asked.time.is_among(spoken)) {
      const auto far = 1 - asked.time.nearness(*each->bank, each->known());
      each->scale(recall_signal::time, spoken_time_factor + spoken_time_extra * far);
    } else if (asked.wants_time && !spoken.empty()) {
      each->scale(recall_signal::time, dated_answer_factor);
    }
  }
}

void score_recent(candidate_pool& pool) {
  const auto& asked = pool.asked();
  const auto is_past_turn = [&](const candidate& each) {
    return each.known().session != 0 && each.known().time <= asked.now.instant;
  };
  auto newest = timestamp::min();
  for (const auto& each : pool.all()) {
    newest = is_past_turn(each) ? std::max(newest, each.known().time) : newest;
  }
  const auto gain = asked.weights.recent * asked.share_of_long();
  for (auto& each : pool.all()) {
    if (is_past_turn(each)) {
      const auto days = age_seconds(each.known().time, newest) / 86'400;
      const auto freshness = 1 / (1 + days / asked.weights.recent_days);
      // Facts and lone notes do not age so, and stay level with the newest turns.
      each.scale(recall_signal::time, (1 + gain * freshness) / (1 + gain));
    }
  }
}

void score_latest(candidate_pool& pool) {
  const auto& asked = pool.asked();
  auto rivals = pool.leaders(asked.wants_latest ? read_leaders : 0);
  if (rivals.empty()) {
    return;
  }
  const auto* leader = rivals.front();
  // News does not overrule what is more trusted.
  std::erase_if(rivals, [&](const candidate* each) {
    return each->coverage(asked.words) < rival_coverage * leader->coverage(asked.words) ||
           each->known().trust < leader->known().trust || each->known().time > asked.now.instant;
  });
  const auto time_of = [](const candidate* each) { return each->known().time; };
  std::ranges::stable_sort(rivals, {}, time_of);
  for (auto* each : rivals) {
    const auto older =
        std::ranges::lower_bound(rivals, time_of(each), {}, time_of) - rivals.begin();
    const auto others = std::max<std::size_t>(rivals.size() - 1, 1);
    each->scale(recall_signal::time,
                1 + latest_gain * static_cast<double>(older) / static_cast<double>(others));
  }
}

} // namespace memactor::detail
