#include "core/ledger/timeline.hpp"

namespace memactor::detail {
namespace {

auto earlier(const bank_state& state) {
  return [&state](seq_t a, seq_t b) {
    return std::pair(state.at(a).extra().valid_from, a) <
           std::pair(state.at(b).extra().valid_from, b);
  };
}

bool displaces(const bank_state& state, seq_t next, seq_t holder) {
  const auto& challenger = state.at(next);
  const auto& held = state.at(holder);
  return challenger.trust >= held.trust || next < holder ||
         held.expires_at() <= challenger.extra().committed_at ||
         (held.erased_at() != 0 && held.erased_at() < next);
}

} // namespace

fact_timeline timeline_of(const bank_state& state, const fact_line& line, seq_t at) {
  std::vector<seq_t> versions;
  for (const auto version : line.versions) {
    if (version <= at && !withdrawn_at(state, version, at)) {
      versions.push_back(version);
    }
  }
  std::ranges::sort(versions, earlier(state));
  fact_timeline timeline;
  for (const auto version : versions) {
    extend_timeline(state, timeline, version);
  }
  return timeline;
}

const fact_timeline& current_timeline(const bank_state& state, seq_t line) {
  const auto& facts = state.facts[line];
  if (!facts.deferred) {
    return facts.timeline;
  }
  auto& deferred = *facts.deferred;
  std::call_once(deferred.once, [&] {
    deferred.timeline = timeline_of(state, facts, state.head());
    deferred.is_known = true;
  });
  return deferred.timeline;
}

bool extend_timeline(const bank_state& state, fact_timeline& timeline, seq_t version) {
  if (!timeline.empty() && earlier(state)(version, timeline.back())) {
    return false;
  }
  if (timeline.empty() || displaces(state, version, timeline.back())) {
    timeline.push_back(version);
  }
  return true;
}

seq_t holder_at(const bank_state& state, const fact_timeline& timeline, timestamp time) {
  const auto after = std::partition_point(timeline.begin(), timeline.end(), [&](seq_t version) {
    return state.at(version).extra().valid_from <= time;
  });
  return after == timeline.begin() ? 0 : *(after - 1);
}

fact_state state_of_version(const bank_state& state, const fact_timeline& timeline, seq_t version,
                            timestamp now) {
  if (!place_in(state, timeline, version)) {
    return fact_state::contradicted;
  }
  if (version == holder_at(state, timeline, now)) {
    return fact_state::current;
  }
  return state.at(version).extra().valid_from > now ? fact_state::future : fact_state::superseded;
}

std::optional<std::size_t> place_in(const bank_state& state, const fact_timeline& timeline,
                                    seq_t version) {
  const auto found = std::lower_bound(timeline.begin(), timeline.end(), version, earlier(state));
  if (found == timeline.end() || *found != version) {
    return std::nullopt;
  }
  return found - timeline.begin();
}

} // namespace memactor::detail
