#include "actors/batch.hpp"

#include "core/ledger/ids.hpp"
#include "trace/events.hpp"

namespace memactor::detail {
namespace {

constexpr std::size_t max_batch_bytes = 4U << 20U;
constexpr std::size_t max_batch_commands = 1024;

} // namespace

command_batch::command_batch(environment& env, const std::string& bank, const bank_state& committed,
                             const grant_table& wildcard,
                             const std::set<record_address>& erased_originals,
                             std::deque<write_ptr>& queue)
    : env_(env) {
  auto state = committed;
  if (state.id == 0) {
    append_->salted_name = random_bytes(salt_bytes) + bank;
    state.id = new_bank_id();
    state.hash = genesis_hash(state.id, append_->salted_name);
  }
  append_->expected = {state.id, state.head(), state.hash};
  while (!queue.empty() && !state.erased && bytes_ < max_batch_bytes &&
         commands_.size() < max_batch_commands) {
    auto order = std::move(queue.front());
    queue.pop_front();
    until_ = std::min(until_, order->until);
    auto outcome = decide(*order, state, wildcard, erased_originals);
    commands_.emplace_back(std::move(order), std::move(outcome));
  }
  state_ = std::make_shared<bank_state>(std::move(state));
}

result<commit> command_batch::decide(const write_order& order, bank_state& state,
                                     const grant_table& wildcard,
                                     const std::set<record_address>& erased_originals) {
  const auto& call = order.call;
  std::optional<transaction> writing;
  try {
    const auto rights = authorize(order.bank, state.grants, wildcard, call.agent, order.needs);
    if (const auto first =
            call.key ? state.keys[make_request_key(state.id, call.agent, *call.key)] : 0) {
      return commit{nullptr, rights, first, state.transaction_end(first) - 1, {}, true};
    }
    order.decide(writing.emplace(state, call, rights, env_.now()));
    for (const auto& added : writing->records()) {
      if (const auto& original = added->head.copied_from; erased_originals.contains(original)) {
        no_such_item(item_id(original.bank, original.seq));
      }
    }
  } catch (...) {
    return current_error();
  }
  const auto rights = writing->rights();
  const auto first = writing->empty() ? 0 : state.head() + 1;
  const auto before = records_.size();
  state = std::move(*writing).finish(order.request, records_, append_->records);
  for (const auto& added : std::span(records_).subspan(before)) {
    bytes_ += added->head.payload_size;
    if (added->head.copied_from.bank != 0) {
      append_->copies.emplace_back(added->head.seq, added->head.copied_from);
    }
    if (is_erasure(added->head.type)) {
      append_->erasures.push_back(added->head);
    }
  }
  return commit{nullptr, rights, first, state.head(), state.hash};
}

void command_batch::acknowledge() {
  for (auto& [order, outcome] : std::exchange(commands_, {})) {
    if (outcome) {
      outcome->state = state_;
      trace(*order, *outcome);
    }
    order->reply(std::move(outcome));
  }
}

void command_batch::trace(const write_order& order, const commit& done) const {
  if (done.first == 0 || done.repeated) {
    return;
  }
  const auto added = std::span(records_).subspan(done.first - records_.front()->head.seq,
                                                 done.last - done.first + 1);
  if (!env_.trace->wants(type_of(added.front()->head))) {
    return;
  }
  trace_event event{.bank = order.bank, .agent = order.call.agent, .op = std::string(order.op)};
  for (const auto& each : added) {
    add_to_event(event, state_->id, each->head,
                 [&](seq_t seq) { return has_lineage(state_->at(seq).type); });
  }
  env_.trace->publish(std::move(event));
}

void command_batch::fail_all(const error& problem) {
  for (auto& [order, outcome] : std::exchange(commands_, {})) {
    order->reply(problem);
  }
}

void command_batch::fail_if(bool (*test)(const write_order&), const error& problem) {
  std::erase_if(commands_, [&](const auto& command) {
    const bool fails = test(*command.first);
    if (fails) {
      command.first->reply(problem);
    }
    return fails;
  });
}

void command_batch::put_back(std::deque<write_ptr>& queue) {
  for (auto each = commands_.rbegin(); each != commands_.rend(); ++each) {
    queue.push_front(std::move(each->first));
  }
  commands_.clear();
}

} // namespace memactor::detail
