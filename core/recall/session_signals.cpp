// What a turn gets from its whole session, and from the stretch of turns around it.

#include "core/recall/dialogue.hpp"
#include "core/recall/signals.hpp"
#include "core/write/messages.hpp"

#include <map>

namespace memactor::detail {
namespace {

struct placed_turn {
  candidate* turn = nullptr;
  /// Counted in turns from its session's first candidate.
  std::ptrdiff_t place = 0;
};

/// How many turns on from `earlier` a turn of the same session is.
std::ptrdiff_t turns_between(const candidate& earlier, const candidate& later) {
  constexpr std::ptrdiff_t far = 400;
  if (later.known().previous == earlier.seq && !message_traits::of(earlier.known()).preamble) {
    return 1;
  }
  const auto& bank = *later.bank;
  const auto& turns = bank.view().histories[later.known().session].turns;
  auto next = std::lower_bound(turns.begin(), turns.end(), earlier.seq);
  const auto end = std::lower_bound(next, turns.end(), later.seq);
  if (bank.ceiling() == sensitivity_level::restricted) {
    return std::min(far, end - next);
  }
  std::ptrdiff_t count = 0;
  for (; next != end && count < far; ++next) {
    count += leaves_no_gap(bank, *next) ? 0 : 1;
  }
  return count;
}

/// The candidates of each session, in order. An item outside any session is one of its own, so that
/// it stands level with those inside one.
std::pmr::vector<std::pmr::vector<placed_turn>> by_session(candidate_pool& pool) {
  std::pmr::map<std::pair<const reader*, seq_t>, std::pmr::vector<placed_turn>> sessions(
      pool.arena());
  for (auto& each : pool.all()) {
    const auto session = each.known().session;
    // A session's number is the seq of its first item, so no other session has a lone item's.
    sessions[{each.bank, session != 0 ? session : each.seq}].push_back({&each});
  }
  std::pmr::vector<std::pmr::vector<placed_turn>> ordered(pool.arena());
  ordered.reserve(sessions.size());
  for (auto& [session, turns] : sessions) {
    std::ranges::sort(turns, {}, [](const placed_turn& each) { return each.turn->seq; });
    for (std::size_t index = 1; index < turns.size(); ++index) {
      const auto& before = turns[index - 1];
      turns[index].place = before.place + turns_between(*before.turn, *turns[index].turn);
    }
    ordered.push_back(std::move(turns));
  }
  return ordered;
}

/// For each turn: the sum of all the turns' values, which halve with distance.
template <class Value>
std::vector<double> sums_around(std::span<const placed_turn> turns, std::span<const double> fades,
                                Value value_of) {
  std::vector<double> sums(turns.size());
  double before = 0;
  for (std::size_t index = 0; index < turns.size(); ++index) {
    before = before * fades[index] + value_of(*turns[index].turn);
    sums[index] = before;
  }
  double after = 0;
  for (auto index = turns.size() - 1; index > 0; --index) {
    after = (after + value_of(*turns[index].turn)) * fades[index];
    sums[index - 1] += after;
  }
  return sums;
}

/// For each turn: how much is left there of a value at the turn before.
std::vector<double> fades_along(std::span<const placed_turn> turns,
                                const ranking_weights& weights) {
  std::vector<double> fades(turns.size());
  for (std::size_t index = 1; index < turns.size(); ++index) {
    const auto distance = static_cast<double>(turns[index].place - turns[index - 1].place);
    fades[index] = std::exp2(-distance / weights.stretch_turns);
  }
  return fades;
}

/// Near 0 for a short session, and near 1 for one that must have many subjects.
double share_of_long(std::span<const placed_turn> turns, const ranking_weights& weights) {
  return rising(static_cast<double>(turns.back().place - turns.front().place),
                weights.long_session_turns);
}

template <class Value>
double sum_over(std::span<const placed_turn> turns, Value value_of) {
  double sum = 0;
  for (const auto& each : turns) {
    sum += value_of(*each.turn);
  }
  return sum;
}

double saturated(double amount, double half_at) { return amount / (amount + half_at); }

} // namespace

void score_session(candidate_pool& pool, double unit) {
  const auto& terms = pool.asked().words.terms;
  const auto& weights = pool.asked().weights;
  const auto sessions = by_session(pool);
  const auto length_of = [](const candidate& turn) { return turn.length + 1.0; };
  double usual_length = 0;
  for (const auto& turns : sessions) {
    usual_length += sum_over(turns, length_of) / static_cast<double>(sessions.size());
  }
  for (const auto& turns : sessions) {
    const auto penalty = weights.session_length_penalty;
    const auto half_at = weights.session_saturation *
                         (1 - penalty + penalty * sum_over(turns, length_of) / usual_length);
    const auto stretch = weights.stretch + weights.long_stretch * share_of_long(turns, weights);
    const auto fades = fades_along(turns, weights);
    std::vector<double> gains(turns.size());
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const auto matches_of = [term](const candidate& turn) { return turn.matches[term]; };
      const auto whole = sum_over(turns, matches_of);
      if (whole == 0 || pool.named.terms[term]) {
        continue;
      }
      const auto around = sums_around(turns, fades, matches_of);
      for (std::size_t index = 0; index < turns.size(); ++index) {
        gains[index] +=
            terms[term].weight * (weights.session * saturated(whole, half_at) +
                                  stretch * saturated(around[index], weights.stretch_saturation));
      }
    }
    for (std::size_t index = 0; index < turns.size(); ++index) {
      if (auto& each = *turns[index].turn; each.relevance() > 0) {
        each.from(recall_signal::session) += gains[index] / unit;
      }
    }
  }
}

void score_crowding(candidate_pool& pool) {
  // With a time, the hits should be of few sessions.
  if (!pool.asked().time.is_empty()) {
    return;
  }
  constexpr double most_counted = 10;
  std::pmr::map<std::pair<const reader*, seq_t>, double> better(pool.arena());
  for (auto* each : pool.leaders(pool.all().size())) {
    if (const auto session = each->known().session; session != 0) {
      const auto count = std::min(most_counted, better[{each->bank, session}]++);
      each->scale(recall_signal::session, 1 / (1 + pool.asked().weights.crowding * count));
    }
  }
}

void score_likeness_around(candidate_pool& pool) {
  const auto& weights = pool.asked().weights;
  const auto likeness_of = [](const candidate& turn) { return turn.likeness; };
  for (const auto& turns : by_session(pool)) {
    const auto whole = saturated(sum_over(turns, likeness_of), weights.session_saturation);
    const auto stretch = weights.vector_stretch * share_of_long(turns, weights);
    const auto around = sums_around(turns, fades_along(turns, weights), likeness_of);
    for (std::size_t index = 0; index < turns.size(); ++index) {
      if (auto& each = *turns[index].turn; each.relevance() > 0) {
        each.from(recall_signal::session) +=
            weights.vector_session * whole +
            stretch * saturated(around[index], weights.stretch_saturation);
      }
    }
  }
}

} // namespace memactor::detail
