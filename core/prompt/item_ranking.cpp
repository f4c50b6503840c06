#include "core/prompt/item_ranking.hpp"

#include "core/base/pacing.hpp"

namespace memactor::detail {

item_ranking::item_ranking(const reader& bank, rules given)
    : bank_(bank), rules_(std::move(given)) {
  for (const auto seq : rules_.favoured) {
    favour_.emplace(seq, rules_.favoured.size() - favour_.size());
  }
  if (bank_.session() == 0 && bank_.is_unfiltered()) {
    start_from_census();
    return;
  }
  bank_.walk(1, list_order::oldest, [&](seq_t seq) {
    size_ += offer(seq) ? 1 : 0;
    return true;
  });
}

void item_ranking::start_from_census() {
  const auto& state = bank_.state();
  for (auto& run : bank_.view().counts->of(state)) {
    pace_work();
    for (const auto seq : run->other_items) {
      size_ += offer(seq) ? 1 : 0;
    }
    const auto count = run->plain.counts.up_to(bank_.ceiling());
    if (count > 0 && !rules_.only_pinned_and_favoured) {
      size_ += count;
      unopened_.push_back(std::move(run));
    }
  }
  std::ranges::sort(unopened_, {}, [&](const auto& run) { return bound_of(*run); });
  for (const auto& [seq, favour] : favour_) {
    const bool is_offered = is_plain_item(state, state.at(seq)) && offer(seq);
    // Otherwise its run has counted it.
    size_ += is_offered && rules_.only_pinned_and_favoured ? 1 : 0;
  }
}

seq_t item_ranking::at(std::size_t place) {
  while (ordered_.size() <= place) {
    if (!unopened_.empty() && (waiting_.empty() || waiting_.top() < bound_of(*unopened_.back()))) {
      open(*unopened_.back());
      unopened_.pop_back();
    } else if (waiting_.empty()) {
      fail(error_code::internal, "a bank has fewer items than its census says");
    } else {
      ordered_.push_back(waiting_.top().seq);
      waiting_.pop();
    }
  }
  return ordered_[place];
}

void item_ranking::open(const run_summary& run) {
  pace_work();
  for (auto seq = run.first; seq <= run.last; ++seq) {
    if (is_plain_item(bank_.state(), bank_.state().at(seq)) && !favour_.contains(seq)) {
      offer(seq);
    }
  }
}

bool item_ranking::offer(seq_t seq) {
  const auto& each = bank_.state().at(seq);
  const auto favoured = favour_.find(seq);
  if (rules_.only_pinned_and_favoured && !each.marks.pinned && favoured == favour_.end()) {
    return false;
  }
  const auto seen = bank_.see(seq);
  // A summary would say its sources twice.
  const bool is_repeat = (each.type == record_type::summary && !bank_.filter().kind) ||
                         (!each.marks.pinned && bank_.shows_merge_of(seq));
  if (seen == sight::hidden || is_repeat || std::ranges::count(rules_.excluded, seq) != 0) {
    return false;
  }
  const bool is_shown = seen == sight::shown;
  waiting_.push({.is_pinned = is_shown && each.marks.pinned,
                 .is_shown = is_shown,
                 .favour = favoured == favour_.end() ? 0 : favoured->second,
                 .trust = is_shown ? counted(each.trust) : trust_level::external,
                 .time = each.time,
                 .seq = seq});
  return true;
}

trust_level item_ranking::counted(trust_level trust) const {
  return rules_.only_age_counts && trust != trust_level::verified ? trust_level::external : trust;
}

item_ranking::rank item_ranking::bound_of(const run_summary& run) const {
  return {.is_shown = true,
          .trust = counted(run.plain.extremes.most_trust),
          .time = run.plain.extremes.latest,
          .seq = run.last};
}

} // namespace memactor::detail
