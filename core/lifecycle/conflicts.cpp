#include "core/lifecycle/conflicts.hpp"

#include "core/base/pacing.hpp"
#include "core/ledger/ids.hpp"
#include "core/lifecycle/duplicates.hpp"

namespace memactor::detail {
namespace {

// What each takes off the health, in items.
constexpr double contradiction_cost = 1;
constexpr double duplicate_cost = 0.5;
constexpr double stale_cost = 0.25;

/// Counts every conflict, and keeps those of one page.
class conflict_pager {
public:
  conflict_pager(const reader& bank, const page_options& page)
      : bank_(bank), start_(page_position(page).value_or(0)), meter_(page, bank.settings()) {}

  void add(conflict_type type, const std::vector<seq_t>& seqs) {
    if (type == conflict_type::duplicate) {
      penalty_ += duplicate_cost * static_cast<double>(seqs.size() - 1);
    } else {
      penalty_ += type == conflict_type::stale ? stale_cost : contradiction_cost;
    }
    if (count_ >= start_ && !meter_.full()) {
      auto ids = item_ids(bank_.state().id, seqs);
      id_meter room(bank_.settings());
      room.cut(ids);
      meter_.add(bytes_of_ids(ids));
      reply_.conflicts.push_back({type, std::move(ids), room.truncated()});
    } else if (count_ >= start_ && !reply_.cursor) {
      reply_.cursor = std::to_string(count_);
    }
    ++count_;
  }

  /// Whether the next so many all lie before the page or after its cursor.
  bool is_off_page(std::size_t count) const { return reply_.cursor || count_ + count <= start_; }
  void count_stale(std::size_t count) {
    count_ += count;
    penalty_ += stale_cost * static_cast<double>(count);
  }

  conflicts_reply finish(std::size_t items) && {
    reply_.health = 100 * std::max(0.0, 1 - penalty_ / std::max(static_cast<double>(items), 1.0));
    return std::move(reply_);
  }

private:
  const reader& bank_;
  std::size_t start_;
  page_meter meter_;
  std::size_t count_ = 0;
  double penalty_ = 0;
  conflicts_reply reply_;
};

void add_contradictions(const reader& bank, const run_summary& run, conflict_pager& found) {
  const auto& state = bank.state();
  for (const auto seq : run.outranked_facts) {
    const auto& version = state.at(seq).extra();
    const auto& timeline = bank.timeline(version.anchor);
    if (!bank.shows(seq) || place_in(state, timeline, seq)) {
      continue;
    }
    // Once a later version has replaced the one it disputed, the dispute is over.
    const auto holder = holder_at(state, timeline, version.valid_from);
    if (!bank.shows(holder) ||
        holder != holder_at(state, timeline, std::max(bank.now(), version.valid_from))) {
      continue;
    }
    const auto held = bank.load(holder);
    const auto disputed = bank.load(seq);
    if (held && disputed && held->body.value().detail != disputed->body.value().detail) {
      found.add(conflict_type::contradiction, {holder, seq});
    }
  }
}

void add_if_stale(const reader& bank, seq_t seq, conflict_pager& found) {
  const auto& each = bank.state().at(seq);
  if (bank.shows(seq) && is_stale(bank, each) &&
      (each.type != record_type::fact || bank.is_current_fact(seq))) {
    found.add(conflict_type::stale, {seq});
  }
}

/// It looks at items only if the run's tallies cannot stand for them.
void add_stale_items(const reader& bank, const run_summary& run, conflict_pager& found) {
  const auto is_below = [&](double confidence, timestamp time) {
    return bank.current_confidence(confidence, time) < bank.settings().lifecycle.stale_threshold;
  };
  const auto may_hold_stale = [&](const item_tally& items) {
    return items.counts.up_to(bank.ceiling()) > 0 &&
           is_below(items.least_confidence, items.extremes.earliest);
  };
  const auto plain = run.plain.counts.up_to(bank.ceiling());
  const bool none_is_stale = !may_hold_stale(run.plain);
  const bool all_are_stale =
      !none_is_stale && is_below(run.plain.most_confidence, run.plain.extremes.latest);
  if (none_is_stale || (all_are_stale && found.is_off_page(plain + run.other_items.size()))) {
    found.count_stale(all_are_stale ? plain : 0);
    if (may_hold_stale(run.others)) {
      for (const auto seq : run.other_items) {
        add_if_stale(bank, seq, found);
      }
    }
    return;
  }
  for (auto seq = run.first; seq <= run.last; ++seq) {
    add_if_stale(bank, seq, found);
  }
}

std::size_t count_shown(const reader& bank, const run_summary& run) {
  const auto plain = run.plain.counts.up_to(bank.ceiling());
  if (run.others.first_expiry > bank.now()) {
    return plain + run.others.counts.up_to(bank.ceiling());
  }
  return plain + std::ranges::count_if(run.other_items, [&](seq_t seq) { return bank.shows(seq); });
}

} // namespace

bool is_stale(const reader& bank, const entry& each) {
  return bank.current_confidence(each) < bank.settings().lifecycle.stale_threshold;
}

conflicts_reply find_conflicts(const reader& bank, const conflicts_request& request) {
  const auto runs = bank.view().counts->of(bank.state());
  conflict_pager found(bank, request.page);
  for (const auto& run : runs) {
    add_contradictions(bank, *run, found);
  }
  for (const auto& group : bank.view().duplicates->groups_in(bank, runs)) {
    found.add(conflict_type::duplicate, group);
  }
  std::size_t items = 0;
  for (const auto& run : runs) {
    pace_work();
    add_stale_items(bank, *run, found);
    items += count_shown(bank, *run);
  }
  return std::move(found).finish(items);
}

} // namespace memactor::detail
