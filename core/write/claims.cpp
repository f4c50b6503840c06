#include "core/write/claims.hpp"

#include "core/base/text.hpp"
#include "core/ledger/ids.hpp"

namespace memactor::detail {
namespace {

timestamp lease_end(const transaction& writing, double seconds) {
  return writing.now() +
         std::chrono::ceil<timestamp::duration>(std::chrono::duration<double>(seconds));
}

/// Only those who may see the task may know of its claims.
header header_about_task(const bank_state& state, record_type type, seq_t item) {
  return {.type = type, .sensitivity = state.at(item).sensitivity, .refs = {item}};
}

header header_about_claim(const bank_state& state, record_type type, seq_t claim) {
  auto head = header_about_task(state, type, state.claimed_item(claim));
  head.anchor = claim;
  return head;
}

} // namespace

task_state state_of_task(const bank_state& state, const task_history& task, timestamp now) {
  if (task.done_at != 0) {
    return task_state::done;
  }
  const auto* ends = state.leases.find(task.claim);
  return ends != nullptr && *ends > now ? task_state::claimed : task_state::open;
}

void check_lease(double seconds) {
  if (seconds <= 0 || seconds > max_lease_seconds) {
    invalid("{} must be more than 0, and at most {}", field_name{"lease_seconds"},
            max_lease_seconds);
  }
}

bool claim_first_free(transaction& writing, const task_shortlist& tasks, double lease_seconds) {
  const auto& state = writing.state();
  if (!tasks.applies_to(state, writing.rights())) {
    return false;
  }
  for (const auto item : tasks.candidates) {
    // After a failover, the bank may be shorter than it was.
    if (item > state.head()) {
      break;
    }
    const auto task = state.tasks[state.first_version(item)];
    if (state_of_task(state, task, writing.now()) != task_state::open ||
        !state.at(item).stands_at(writing.now())) {
      continue;
    }
    if (state.leases.find(task.claim) != nullptr) {
      writing.add(header_about_claim(state, record_type::lapse, task.claim));
    }
    auto head = header_about_task(state, record_type::claim, item);
    head.lease_ends = lease_end(writing, lease_seconds);
    writing.add(std::move(head));
    return true;
  }
  return false;
}

seq_t require_claim(const transaction& writing, std::string_view claim) {
  const auto& state = writing.state();
  const auto [bank, seq] = parse_item_id(claim);
  if (bank != state.id || seq == 0 || seq > state.head() ||
      state.at(seq).type != record_type::claim || !writing.rights().cleared_for(state.at(seq))) {
    fail(error_code::conflict, "this bank has no claim {}", quoted(claim));
  }
  if (writing.rights().terms.role < agent_role::admin &&
      state.at(seq).author() != hash_name(state.id, writing.call().agent.value_or(""))) {
    fail(error_code::denied, "the claim {} is another agent's", claim);
  }
  const auto* ends = state.leases.find(seq);
  if (ends == nullptr || *ends <= writing.now()) {
    fail(error_code::conflict, "the claim {} is lost: its lease ran out, or it was released",
         claim);
  }
  if (const auto& task = state.at(state.claimed_item(seq));
      task.blank || task.retracted_at() != 0) {
    fail(error_code::conflict, "the claim {} is lost: its task was retracted or erased", claim);
  }
  return seq;
}

void renew_claim(transaction& writing, const renew_claim_request& request) {
  check_lease(request.lease_seconds);
  auto head = header_about_claim(writing.state(), record_type::renew_claim,
                                 require_claim(writing, request.claim));
  head.lease_ends = lease_end(writing, request.lease_seconds);
  writing.add(std::move(head));
}

void release_claim(transaction& writing, const release_claim_request& request) {
  const auto type = request.done ? record_type::finish_claim : record_type::release_claim;
  writing.add(header_about_claim(writing.state(), type, require_claim(writing, request.claim)));
}

void record_lapses(transaction& writing) {
  std::vector<seq_t> lapsed;
  writing.state().leases.for_each([&](seq_t claim, timestamp ends) {
    if (ends <= writing.now()) {
      lapsed.push_back(claim);
    }
  });
  std::ranges::sort(lapsed);
  for (const auto claim : lapsed) {
    writing.add(header_about_claim(writing.state(), record_type::lapse, claim));
  }
}

timestamp first_lease_end(const bank_state& state) {
  auto first = never;
  state.leases.for_each([&](seq_t, timestamp ends) { first = std::min(first, ends); });
  return first;
}

} // namespace memactor::detail
