#include "core/read/tasks.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"
#include "core/read/listing.hpp"

namespace memactor::detail {
namespace {

/// A longer list is made less often, and costs the ledger more at each claim.
constexpr std::size_t max_free_on_shortlist = 256;
constexpr std::string_view cursor_at_start = "0";

task_info describe_task(const reader& bank, const task_history& task, task_state now) {
  const auto& state = bank.state();
  task_info info;
  info.id = item_id(state.id, state.claimed_item(task.claim));
  info.state = now;
  info.attempts = task.attempts;
  if (const auto claim = bank.load(task.claim); claim && !claim->body->author.empty()) {
    info.agent = claim->body->author;
  }
  if (now == task_state::claimed) {
    info.claim = item_id(state.id, task.claim);
    info.lease_ends = state.leases[task.claim];
  }
  return info;
}

} // namespace

std::string watch_cursor(const record_address& place) {
  return place.seq == 0 ? std::string(cursor_at_start) : item_id(place.bank, place.seq);
}

record_address parse_watch_cursor(std::string_view cursor) {
  const auto place = parse_item_id(cursor);
  if (place.seq == 0 && cursor != cursor_at_start) {
    invalid("{} must be the cursor of an earlier watch or an item's id, not {}",
            field_name{"cursor"}, quoted(cursor));
  }
  return place;
}

watch_reply items_after(const reader& bank, seq_t after, std::uint64_t limit) {
  watch_reply reply;
  page_meter meter({.limit = limit}, bank.settings());
  auto passed = bank.head();
  bank.walk(after + 1, list_order::oldest, [&](seq_t seq) {
    if (auto found = bank.read(seq)) {
      meter.add(bytes_in_reply(bank, seq, reply.items.emplace_back(*std::move(found))));
    }
    if (meter.full()) {
      passed = seq;
    }
    return !meter.full();
  });
  reply.cursor = watch_cursor({bank.state().id, passed});
  return reply;
}

bool is_lasting(const item_filter& filter) {
  return !filter.tier && !filter.max_age_seconds && !filter.min_confidence &&
         filter.kind != item_kind::fact;
}

task_shortlist shortlist_tasks(const reader& bank, seq_t first_open) {
  const auto& state = bank.state();
  task_shortlist tasks{state.id, state.last_rollback, bank.rights().terms.clearance};
  std::size_t free = 0;
  bank.walk(first_open, list_order::oldest, [&](seq_t seq) {
    if (!is_item(state.at(seq).type)) {
      return true;
    }
    const auto& task = state.tasks[state.first_version(seq)];
    if (task.done_at != 0 || !bank.shows(seq)) {
      return true;
    }
    tasks.candidates.push_back(seq);
    if (state_of_task(state, task, bank.now()) == task_state::open) {
      ++free;
    } else {
      tasks.first_lapse = std::min(tasks.first_lapse, state.leases[task.claim]);
    }
    return free < max_free_on_shortlist;
  });
  tasks.had_free = free > 0;
  tasks.first_open = tasks.candidates.empty() ? state.head() + 1 : tasks.candidates.front();
  return tasks;
}

tasks_reply list_tasks(const reader& bank, const tasks_request& request) {
  const auto& state = bank.state();
  const auto state_now = [&](seq_t seq) {
    return state_of_task(state, state.tasks[seq], bank.now());
  };
  const auto is_wanted = [&](seq_t seq) {
    const auto* task = is_item(state.at(seq).type) ? state.tasks.find(seq) : nullptr;
    if (task == nullptr) {
      return false;
    }
    const auto& claimed = state.at(state.claimed_item(task->claim));
    return !claimed.blank && claimed.retracted_at() == 0 && claimed.expires_at() > bank.now() &&
           claimed.sensitivity <= bank.ceiling() &&
           request.state.value_or(state_now(seq)) == state_now(seq);
  };
  tasks_reply reply;
  reply.cursor = walk_page(bank, request.page, list_order::oldest, is_wanted, [&](seq_t seq) {
    reply.tasks.push_back(describe_task(bank, state.tasks[seq], state_now(seq)));
    return std::size_t{0};
  });
  return reply;
}

} // namespace memactor::detail
