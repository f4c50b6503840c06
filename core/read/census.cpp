#include "core/read/census.hpp"

#include "core/base/pacing.hpp"
#include "core/write/messages.hpp"

#include <numeric>

namespace memactor::detail {
namespace {

run_summary summarise_run(const bank_state& state, seq_t first, seq_t last) {
  run_summary run{.first = first, .last = last};
  for (auto seq = first; seq <= last; ++seq) {
    const auto& each = state.at(seq);
    if (!is_item(each.type) || !each.standing()) {
      continue;
    }
    if (each.type == record_type::note && each.session == 0) {
      run.has_notes_without_session = true;
    }
    if (!is_plain_item(state, each)) {
      run.other_items.push_back(seq);
      run.others.add(each);
      if (each.is_outranked) {
        run.outranked_facts.push_back(seq);
      }
      continue;
    }
    run.plain.add(each);
    if (each.session != 0 && !message_traits::of(each).preamble) {
      run.turns[each.session].add(each.sensitivity);
    }
  }
  return run;
}

} // namespace

bool is_plain_item(const bank_state& state, const entry& subject) {
  const bool is_merged =
      subject.covered_by != 0 && state.at(subject.covered_by).type == record_type::note;
  return (subject.type == record_type::note || subject.type == record_type::message) &&
         subject.standing() && subject.expires_at() == never && !subject.marks.pinned && !is_merged;
}

std::size_t sensitivity_counts::up_to(sensitivity_level ceiling) const {
  const auto counts = std::span(counts_).first(static_cast<std::size_t>(ceiling) + 1);
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

void item_tally::add(const entry& item) {
  counts.add(item.sensitivity);
  extremes.take({item.time, item.time, item.trust});
  least_confidence = std::min(least_confidence, item.confidence());
  most_confidence = std::max(most_confidence, item.confidence());
  first_expiry = std::min(first_expiry, item.expires_at());
}

run_summaries census::of(const bank_state& state) {
  std::unique_lock lock(mutex_);
  const auto known_entries = entries_;
  const auto known_runs = runs_;
  lock.unlock();

  constexpr auto length = static_cast<seq_t>(shared_vector<entry>::run_length);
  run_summaries runs;
  for (seq_t first = 1; first <= state.head(); first += length) {
    if (state.entries.shares_run(known_entries, runs.size())) {
      runs.push_back(known_runs.at(runs.size()));
    } else {
      pace_work();
      const auto last = std::min(state.head(), first + length - 1);
      runs.push_back(std::make_shared<run_summary>(summarise_run(state, first, last)));
    }
  }

  lock.lock();
  entries_ = state.entries;
  runs_ = runs;
  return runs;
}

} // namespace memactor::detail
