#include "core/read/copies.hpp"

#include "core/base/text.hpp"
#include "core/ledger/lineage.hpp"

#include <map>

namespace memactor::detail {
namespace {

/// The records of other banks that these items, or their ancestors, were copied from. A copy names
/// them too, so that erasing one still reaches it after this bank was dropped with `keep_copies`.
std::vector<record_address> upstream_of(const reader& bank, std::vector<seq_t> seqs,
                                        const existence_test& exists) {
  sort_unique(seqs);
  std::vector<record_address> upstream;
  for (const auto seq : seqs) {
    std::ranges::copy(bank.load_header(seq)->head.originals(), std::back_inserter(upstream));
  }
  sort_unique(upstream);
  std::erase_if(upstream, std::not_fn(exists));
  return upstream;
}

void add_with_ancestors(const bank_state& state, seq_t seq, std::vector<seq_t>& seqs) {
  seqs.push_back(seq);
  std::ranges::copy(ancestors_of(state, seq), std::back_inserter(seqs));
}

class fork_planner {
public:
  fork_planner(const reader& bank, const existence_test& exists)
      : bank_(bank), state_(bank.state()), exists_(exists) {}

  fork_plan run() {
    bank_.walk(1, list_order::oldest, [&](seq_t seq) {
      if (const auto original = bank_.shows(seq) ? bank_.load(seq) : nullptr) {
        take(*original);
      }
      return true;
    });
    if (plan_.drafts.empty()) {
      fail(error_code::not_found, "bank {} has no such items to copy", quoted(bank_.bank()));
    }
    for (const auto& [number, last_turn] : last_turns_) {
      if (const auto closed_at = state_.sessions[number].closed_at;
          closed_at > last_turn && closed_at <= bank_.head()) {
        plan_.closed.push_back(copies_.at(last_turn));
      }
    }
    return std::move(plan_);
  }

private:
  void take(const record& original) {
    const auto& head = original.head;
    const auto is_copied = [&](seq_t seq) { return copies_.contains(seq); };
    if (head.type == record_type::summary && !std::ranges::all_of(head.refs, is_copied)) {
      return;
    }
    count(head.payload_size);
    const auto marks = marks_at(state_, head.seq, bank_.head());
    plan_.drafts.push_back(draft_of(original));
    plan_.drafts.back().body.pinned = marks.pinned;
    const auto copy = static_cast<seq_t>(plan_.drafts.size());
    copies_[head.seq] = copy;
    if (marks.promoted) {
      plan_.promoted.push_back(copy);
    }
    if (head.session != 0 && is_turn(head.type)) {
      last_turns_[head.session] = head.seq;
    }
  }

  void count(std::uint64_t bytes) {
    bytes_ += bytes;
    const auto max_bytes = bank_.settings().limits.request_bytes;
    if (plan_.drafts.size() == max_request_items || bytes_ > max_bytes) {
      fail(error_code::too_large,
           "a fork copies at most {} items and {} bytes; fork one session, or export and import",
           max_request_items, max_bytes);
    }
  }

  item_draft draft_of(const record& original) const {
    const auto& head = original.head;
    item_draft draft{.type = head.type,
                     .body = original.body.value(),
                     .usual_trust = head.trust,
                     .sensitivity = head.sensitivity,
                     .time = original.body->time,
                     .valid_from = head.valid_from,
                     .expires_at = head.expires_at,
                     .copied_from = {state_.id, head.seq},
                     .version = head.type == record_type::message ? head.version : 0};
    draft.body.cycle.clear();
    draft.body.request_digest.clear();
    for (const auto link : std::exchange(draft.body.links, {})) {
      if (copies_.contains(link)) {
        draft.body.links.push_back(copies_.at(link));
      }
    }
    std::vector<seq_t> answers_for{head.seq};
    for (const auto source : head.refs) {
      if (copies_.contains(source)) {
        draft.sources.push_back(copies_.at(source));
      } else {
        add_with_ancestors(state_, source, answers_for);
      }
    }
    draft.quotes = upstream_of(bank_, std::move(answers_for), exists_);
    return draft;
  }

  const reader& bank_;
  const bank_state& state_;
  const existence_test& exists_;
  fork_plan plan_;
  /// The seq of each original's copy.
  std::unordered_map<seq_t, seq_t> copies_;
  /// By the session's number.
  std::map<seq_t, seq_t> last_turns_;
  std::uint64_t bytes_ = 0;
};

} // namespace

std::vector<item_draft> draft_copies(const reader& bank, std::span<const std::string> ids,
                                     const existence_test& exists) {
  const auto limit = bank.settings().limits.request_bytes;
  std::vector<item_draft> drafts;
  std::size_t bytes = 0;
  for (const auto& id : ids) {
    const auto seq = find_record(bank.state(), bank.rights(), id);
    const auto original = bank.shows(seq) ? bank.load(seq) : nullptr;
    if (!original) {
      no_such_item(id);
    }
    bytes += original->head.payload_size;
    if (bytes > limit) {
      fail(error_code::too_large, "the items hold more than {} bytes; copy fewer at a time", limit);
    }
    std::vector<seq_t> answers_for;
    add_with_ancestors(bank.state(), seq, answers_for);
    drafts.push_back(draft_copy(bank.state().id, *original, bank.settings()));
    drafts.back().quotes = upstream_of(bank, std::move(answers_for), exists);
  }
  return drafts;
}

fork_plan plan_fork(const reader& bank, const existence_test& exists) {
  return fork_planner(bank, exists).run();
}

} // namespace memactor::detail
