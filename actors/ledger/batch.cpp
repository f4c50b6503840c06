#include "actors/ledger/batch.hpp"

#include "actors/ledger/commands.hpp"
#include "core/ledger/ids.hpp"
#include "core/write/quota.hpp"
#include "trace/events.hpp"

namespace memactor::detail {
namespace {

constexpr std::size_t max_batch_bytes = 4U << 20U;
constexpr std::size_t max_batch_commands = 1024;
constexpr std::size_t max_records_read_next = 64;

} // namespace

command_batch::command_batch(services& shared, const std::string& bank, bank_state committed,
                             grant_table wildcard)
    : shared_(shared), wildcard_(std::move(wildcard)), tentative_(std::move(committed)) {
  if (tentative_.id == 0) {
    append_->salted_name = random_bytes(salt_bytes) + bank;
    tentative_.id = new_bank_id();
    tentative_.hash = genesis_hash(tentative_.id, append_->salted_name);
  }
  append_->expected = {tentative_.id, tentative_.head(), tentative_.hash};
}

void command_batch::fill(std::deque<queued_write>& queue, arrival_number last,
                         const std::set<record_address>& erased_originals) {
  const auto is_full = [&] {
    return tentative_.erased || bytes_ >= max_batch_bytes || commands_.size() >= max_batch_commands;
  };
  while (!queue.empty() && queue.front().arrival <= last && !is_full()) {
    auto write = std::move(queue.front());
    queue.pop_front();
    until_ = std::min(until_, write.request.from.until);
    auto outcome = decide(write.request, erased_originals);
    commands_.push_back({std::move(write), std::move(outcome)});
  }
  state_ = std::make_shared<bank_state>(std::move(tentative_));
}

result<commit> command_batch::decide(const write_request& request,
                                     const std::set<record_address>& erased_originals) {
  const auto& call = request.from.options;
  commit done;
  std::optional<transaction> writing;
  try {
    done.rights = authorize(request.bank, tentative_.grants, wildcard_, call.agent, request.needs);
    if (call.key) {
      done.first = tentative_.keys[make_request_key(tentative_.id, call.agent, *call.key)];
    }
    if (done.first != 0) {
      done.last = tentative_.transaction_end(done.first) - 1;
      done.repeated = true;
      return done;
    }
    writing.emplace(tentative_, call, done.rights, shared_.now());
    writing->stamp(stamp_of(request.from));
    done.outdated = !apply_command(*writing, request.what, shared_.settings);
    if (done.outdated) {
      done.last = tentative_.head();
      done.hash = tentative_.hash;
      return done;
    }

    done.step_ends = writing->step_ends();
    for (const auto& added : writing->records()) {
      if (const auto& original = added->head.copied_from; erased_originals.contains(original)) {
        no_such_item(item_id(original.bank, original.seq));
      }
      if (std::ranges::find_first_of(added->head.quotes, erased_originals) !=
          added->head.quotes.end()) {
        fail(error_code::conflict, "an item that this quotes was erased just now; send it again");
      }
    }
  } catch (...) {
    return current_error();
  }

  done.first = writing->empty() ? 0 : tentative_.head() + 1;
  const auto before = records_.size();
  auto after = std::move(*writing).finish(request.from.request, records_, append_->records);
  if (auto refusal = quota_refusal(after, std::span(records_).subspan(before),
                                   shared_.settings.limits, request.bank)) {
    records_.resize(before);
    append_->records.resize(before);
    return *std::move(refusal);
  }
  tentative_ = std::move(after);
  for (const auto& added : std::span(records_).subspan(before)) {
    bytes_ += added->head.payload_size;
    if (request.wants_snapshot && added->head.type == record_type::message &&
        records_.size() - before <= max_records_read_next) {
      read_next_.push_back(added);
    }
    for (const auto& original : added->head.originals()) {
      append_->copies.emplace_back(added->head.seq, original);
    }
    if (is_erasure(added->head.type)) {
      append_->erasures.push_back(added->head);
    }
  }
  done.last = tentative_.head();
  done.hash = tentative_.hash;
  return done;
}

std::vector<decided_write> command_batch::take_outcomes() {
  for (auto& [write, outcome] : commands_) {
    if (outcome) {
      outcome->state = state_;
      trace(write.request, *outcome);
    }
  }
  return std::exchange(commands_, {});
}

std::deque<queued_write> command_batch::take_writes() {
  std::deque<queued_write> writes;
  for (auto& each : std::exchange(commands_, {})) {
    writes.push_back(std::move(each.write));
  }
  return writes;
}

void command_batch::trace(const write_request& request, const commit& done) const {
  if (done.first == 0 || done.repeated) {
    return;
  }
  const auto added = std::span(records_).subspan(done.first - records_.front()->head.seq,
                                                 done.last - done.first + 1);
  const auto is_wanted = [&](const record_ptr& each) {
    return shared_.trace->wants(type_of(each->head));
  };
  // A kept event has been published already.
  if (added.front()->head.type == record_type::trace || std::ranges::none_of(added, is_wanted)) {
    return;
  }
  std::vector<trace_event> events;
  const header* previous = nullptr;
  for (const auto& each : added) {
    if (previous == nullptr || starts_event(*previous, events.back().type, each->head)) {
      events.push_back(event_of_call(request.from, type_of(each->head), each->head.committed_at));
      events.back().bank = request.bank;
    }
    auto& event = events.back();
    add_to_event(event, state_->id, each->head,
                 [&](seq_t seq) { return has_lineage(state_->at(seq).type); });
    if (!event.session && !each->body->session.empty()) {
      event.session = each->body->session;
    }
    // A forget's cycle and session are the very names that have to go.
    if (is_erasure(each->head.type)) {
      event.cycle = event.session = std::nullopt;
    }
    previous = &each->head;
  }
  for (auto& event : events) {
    shared_.trace->publish(std::move(event));
  }
}

} // namespace memactor::detail
