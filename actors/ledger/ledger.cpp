// How a ledger takes requests, and commits writes. `following.cpp` has how it follows the store,
// and `waiting.cpp` how it keeps watchers waiting.

#include "actors/ledger/ledger.hpp"

#include "actors/ledger/commands.hpp"
#include "actors/supervisor.hpp"
#include "actors/support/behavior.hpp"

namespace memactor::detail {

ledger_actor spawn_ledger(caf::actor_system& system, services& shared, const std::string& bank,
                          const memory_gauge& gauge) {
  return spawn_actor<ledger_actor, ledger>(system, threading::scheduled, &shared, bank, gauge);
}

void ledger::consume(write_request request, reply_promise<commit> reply) {
  const auto arrival = note_arrival(request.from);
  if (changes_rights(request.what)) {
    newest_with_rights_ = arrival;
  } else if (bank_ == every_bank) {
    reply.deliver(error{error_code::invalid_argument,
                        "the name '*' stands for every bank, and can only be granted and revoked"});
    return;
  }
  writes_.push_back({std::move(request), std::move(reply), arrival});
}

void ledger::consume(view_request request, reply_promise<bank_snapshot> reply) {
  if (request.wait) {
    start_waiting({std::move(request), std::move(reply)});
    return;
  }
  const auto arrival = note_arrival(request.from);
  views_.push_back({std::move(request), std::move(reply), arrival});
}

void ledger::consume(process_queue) {
  is_scheduled_ = false;
  advance();
  *gauge_ = publisher_ ? publisher_->view_bytes() : 0;
  const bool awaits_log_reader =
      checking_ != 0 || phase_ == phase::waking || phase_ == phase::catching_up;
  const bool is_idle = !awaits_log_reader && !in_flight_ && writes_.empty() && views_.empty() &&
                       waiting_.empty() && (!publisher_ || publisher_->is_idle());
  if (is_retiring_ && is_idle) {
    // Nothing would tell them of a forget that another process makes from now on.
    shared_.actors->tell(drop_conversations{bank_});
    if (publisher_ && *shared_.closing && shared_.settings.exits_after_close) {
      publisher_->keep_until_exit();
    }
    self_->quit();
  }
}

void ledger::consume(retire) {
  is_retiring_ = true;
  schedule();
}

arrival_number ledger::note_arrival(const caller& from) {
  schedule();
  ++arrivals_;
  if (from.options.agent) {
    newest_with_rights_ = arrivals_;
  }
  return arrivals_;
}

/// Work waits until the mailbox has been read, so that all that is in it shares a look or a commit.
void ledger::schedule() {
  if (!std::exchange(is_scheduled_, true)) {
    tell_self(self_, process_queue{});
  }
}

void ledger::advance() {
  drop_overdue();
  while (may_decide()) {
    decide(*state_);
  }
  if (needs_head_check()) {
    check_head();
  }
  const bool retries_soon = !writes_.empty() && (checking_ != 0 || phase_ == phase::catching_up);
  if (!retries_soon) {
    write_lease_.reset();
  }
  if (publisher_) {
    publisher_->advance(is_retiring_);
  }
}

void ledger::drop_overdue() {
  if (in_flight_) {
    return;
  }
  static const error overdue{error_code::timeout,
                             "the deadline passed before the request was served"};
  const auto is_overdue = [now = deadline::clock::now()](const auto& queued) {
    return queued.request.from.until <= now;
  };
  fail_if(writes_, overdue, is_overdue);
  fail_if(views_, overdue, is_overdue);
}

void ledger::fail_waiting(const error& problem, arrival_number last) {
  const auto is_meant = [last](const auto& queued) { return queued.arrival <= last; };
  fail_if(writes_, problem, is_meant);
  fail_if(views_, problem, is_meant);
}

bool ledger::may_decide() const {
  if (phase_ != phase::current || writes_.empty() || in_flight_ || publisher_->is_behind()) {
    return false;
  }
  return writes_.front().arrival <= checked_.covers || !needs_wildcard();
}

bool ledger::needs_wildcard() const {
  return std::ranges::any_of(writes_, [&](const queued_write& write) {
    const auto& agent = write.request.from.options.agent;
    const bool lacks_own_grant = agent && (!state_ || state_->grants.find(*agent) == nullptr);
    // Later in a batch, a grant may have been revoked. A new one may take the place of one on `*`.
    return lacks_own_grant || changes_rights(write.request.what);
  });
}

void ledger::decide(const bank_state& state) {
  auto* const ownership = shared_.ownership.load();
  const bool as_owner = ownership != nullptr && !writes_.front().as_guest && ownership->owns(bank_);
  // The grants on `*` are known only for the requests that came before the last look.
  const bool uses_wildcard = needs_wildcard();
  command_batch batch(shared_, bank_, state,
                      uses_wildcard ? checked_.found.wildcard : grant_table());
  batch.fill(writes_, uses_wildcard ? checked_.covers : arrivals_, erased_originals_);

  if (!batch.records().empty()) {
    batch.append()->node = as_owner ? ownership->node_id() : 0;
    batch.append()->write_lease = std::move(write_lease_);
    commit_request request{batch.append(), batch.until()};
    in_flight_.emplace(std::move(batch));
    shared_.actors->send(self_, std::move(request), [this](result<append_outcome> outcome) {
      if (!outcome) {
        outcome = append_outcome{append_status::unknown, outcome.error()};
      }
      on_committed(*std::move(outcome));
      schedule();
    });
    return;
  }

  // With no commit to check it, a refusal or a repeat may rest on an old state.
  std::vector<decided_write> checked;
  std::deque<queued_write> unchecked;
  for (auto& each : batch.take_outcomes()) {
    if (each.write.arrival <= checked_.covers) {
      checked.push_back(std::move(each));
    } else {
      unchecked.push_back(std::move(each.write));
    }
  }
  if (!unchecked.empty() && phase_ == phase::current) {
    phase_ = phase::in_doubt;
  }
  put_back(std::move(unchecked));
  acknowledge(std::move(checked), batch.wildcard());
}

void ledger::on_committed(append_outcome outcome) {
  auto batch = std::move(in_flight_.value());
  in_flight_.reset();
  batch.append()->write_lease.reset();
  if (outcome.status != append_status::committed) {
    on_not_committed(batch, std::move(outcome));
    return;
  }
  erased_originals_.clear();
  if (phase_ == phase::appending_asleep) {
    phase_ = phase::asleep;
  } else {
    phase_ = phase::current;
    for (const auto& each : batch.records_read_next()) {
      shared_.records.keep(batch.state()->id, each);
    }
    adopt(batch.state(), batch.records());
    if (state_->erased) {
      fall_asleep();
    }
  }
  if (!waiting_.empty() && publisher_) {
    release_waiting();
    publisher_->advance(is_retiring_);
  }
  auto outcomes = batch.take_outcomes();
  // Waking this batch's callers takes a while, which the next commit can spend on the disk.
  if (may_decide()) {
    advance();
    run_receivers_elsewhere();
  }
  acknowledge(std::move(outcomes), batch.wildcard());
  if (shared_.searchers.embedder_available()) {
    shared_.actors->tell(index_bank{bank_});
  }
}

void ledger::on_not_committed(command_batch& batch, append_outcome outcome) {
  phase_ = state_ ? phase::in_doubt : phase::asleep;
  checked_ = {};
  auto writes = batch.take_writes();
  const auto now = deadline::clock::now();
  const auto every_write = [](const queued_write&) { return true; };
  switch (outcome.status) {
  case append_status::conflict:
    write_lease_ = std::move(outcome.write_lease);
    if (outcome.erased_original.bank != 0) {
      erased_originals_.insert(outcome.erased_original);
    }
    break;
  case append_status::fenced:
    // Callers' writes go on as a guest's. Background work is left to the new owner.
    shared_.ownership.load()->look_again();
    fail_if(writes, outcome.problem,
            [](const queued_write& write) { return is_for_bank_owner(write.request); });
    for (auto& write : writes) {
      write.as_guest = true;
    }
    break;
  case append_status::failed:
    // If the store waited as long as the least patient command allowed, the others try again.
    fail_if(writes, outcome.problem, [&](const queued_write& write) {
      return now < batch.until() || write.request.from.until <= now;
    });
    break;
  default:
    // The next look at the store shows which way it went.
    fail_if(writes,
            {error_code::unavailable, outcome.problem.message + "; the write may have been stored"},
            every_write);
    break;
  }
  put_back(std::move(writes));
}

void ledger::acknowledge(std::vector<decided_write> writes, const grant_table& wildcard) {
  for (auto& each : writes) {
    if (each.outcome && each.write.request.wants_snapshot && publisher_) {
      publisher_->await_view(std::move(each), wildcard);
    } else {
      each.write.reply.deliver(std::move(each.outcome));
    }
  }
}

void ledger::put_back(std::deque<queued_write> writes) {
  writes_.insert(writes_.begin(), std::make_move_iterator(writes.begin()),
                 std::make_move_iterator(writes.end()));
}

void ledger::adopt(state_ptr state, std::span<const record_ptr> records) {
  state_ = std::move(state);
  for (const auto& each : records) {
    if (is_erasure(each->head.type)) {
      drop_cached(each->head);
    }
  }
  publisher_->add(state_, records);
  note_news(records);
}

void ledger::drop_cached(const header& erasure) {
  shared_.records.erase(state_->id, erasure);
  shared_.actors->tell(drop_conversations{bank_});
}

} // namespace memactor::detail
