// Taking items as tasks.

#include "core/read/tasks.hpp"
#include "runtime/operations/reads.hpp"
#include "runtime/operations/writes.hpp"

namespace memactor::detail {
namespace {

/// One call of `claim`. A retriever shortlists tasks on a view, and the ledger takes the first of
/// them that is free. So workers that ask at once each get a task, and none loses a race.
class claim_call {
public:
  claim_call(call_context& context, claim_request request)
      : context_(context), request_(std::move(request)),
        until_(context.end_of_wait(request_.wait_ms)),
        key_(sha256({write_json(boost::json::array{request_.bank, request_.call.agent.value_or(""),
                                                   to_json(request_.filter)})})) {
    if (is_lasting(request_.filter)) {
      tasks_ = context.shared().shortlists.find(key_);
    }
  }

  task<claim_reply> run() {
    // A repeat must get its claim, even if no task is left.
    bool tries = (tasks_ && tasks_->had_free) || request_.call.key;
    for (;; tries = true) {
      if (tries) {
        auto reply = co_await try_shortlist();
        if (reply) {
          co_return *std::move(reply);
        }
      }
      const bool has_task = co_await await_free_task();
      if (!has_task) {
        claim_reply none;
        none.receipt = head_receipt(*views_.front().view->state);
        co_return none;
      }
    }
  }

private:
  bool is_cancelled() const { return context_.from().options.stop.stop_requested(); }

  /// Nothing if none of the shortlist's tasks is left.
  task<std::optional<claim_reply>> try_shortlist() {
    if (is_cancelled()) {
      throw failure(call_cancelled());
    }
    claim_task claiming{tasks_ ? tasks_ : std::make_shared<task_shortlist>(),
                        request_.lease_seconds};
    write_request writing{context_.from(), request_.bank, agent_role::write, std::move(claiming),
                          /*wants_snapshot=*/true};
    auto done = co_await context_.write(std::move(writing));
    if (done.outdated) {
      co_return std::nullopt;
    }
    const auto& state = *done.state;
    const auto claim = done.last;
    if (state.at(claim).type != record_type::claim) {
      fail(error_code::conflict, "this key was already used for a different request");
    }
    if (is_cancelled() && !request_.call.key) {
      // Nobody will hear of it, so the task need not wait for the lease.
      release_claim_request giving_up{.claim = item_id(state.id, claim)};
      co_await context_.write(request_.bank, std::move(giving_up));
      throw failure(call_cancelled());
    }
    auto claimed = co_await read_claimed(done);
    if (!claimed) {
      if (request_.call.key) {
        fail(error_code::conflict, "the task that this key claimed is gone");
      }
      co_return std::nullopt;
    }
    const auto* ends = state.leases.find(claim);
    co_return claim_reply{std::move(claimed), item_id(state.id, claim),
                          ends != nullptr ? std::optional(*ends) : std::nullopt,
                          state.tasks[state.first_version(state.claimed_item(claim))].attempts,
                          receipt_of(done)};
  }

  task<std::optional<item>> read_claimed(commit& done) {
    if (!done.snapshot || done.snapshot->view->state->id != done.state->id) {
      co_return std::nullopt;
    }
    views_.front() = *std::move(done.snapshot);
    const claimed_item_query reading{done.last, request_.filter.mask_secrets};
    auto claimed = co_await context_.retrieve(reading, views_.front());
    if (claimed && context_.reports_reads()) {
      co_await context_.report_read(views_.front(), std::vector(1, claimed->id));
    }
    co_return claimed;
  }

  /// False if the wait has run out.
  task<bool> await_free_task() {
    auto& bank = views_.front();
    bank = co_await context_.view(request_.bank);
    for (;;) {
      const bool goes_on = tasks_ && is_lasting(request_.filter) &&
                           tasks_->applies_to(*bank.view->state, bank.rights) &&
                           tasks_->first_open <= bank.view->state->head() + 1;
      shortlist_query search{request_.filter, goes_on ? tasks_->first_open : 1};
      auto found = co_await context_.retrieve(std::move(search), bank);
      tasks_ = std::make_shared<task_shortlist>(std::move(found));
      context_.shared().shortlists.keep(key_, tasks_);
      if (tasks_->had_free || deadline::clock::now() >= until_) {
        co_return tasks_->had_free;
      }
      auto wakes_at = until_;
      if (tasks_->first_lapse != never) {
        wakes_at = std::min(until_, after_seconds(age_seconds(bank.now, tasks_->first_lapse)));
      }
      bank = co_await context_.await_news(bank, agent_role::write, wakes_at);
    }
  }

  call_context& context_;
  const claim_request request_;
  const deadline until_;
  const digest key_;
  shortlist_table::list_ptr tasks_;
  std::vector<bank_snapshot> views_{1};
};

} // namespace

task<claim_reply> perform(call_context& context, claim_request request) {
  check_lease(request.lease_seconds);
  if (request.filter.at || request.filter.include_hidden) {
    invalid("only live items can be claimed, so it takes no {}",
            field_name{request.filter.at ? "at" : "include_hidden"});
  }
  claim_call call(context, std::move(request));
  co_return co_await call.run();
}

FIELDS(claim_reply, MAY(item, "The task; null if there is none"),
       MAY(claim, "For renew_claim, release_claim and transact; null if there is no task"),
       RARE(lease_ends), RARE(attempt, "1 for the first claim of this task"), FLAT(receipt))
OPERATION(claim, "Take the oldest matching item as a task, under a lease", write, with_key,
          NEED(bank), FLAT(filter), MAY(lease_seconds), MAY(wait_ms), FLAT(call))

renew_claim_reply reply_to_renew(const commit& done, const std::string& claim, timestamp now) {
  // By the time of a repeat, the lease may have ended.
  const auto* ends = done.state->leases.find(parse_item_id(claim).seq);
  return {ends != nullptr ? *ends : now, receipt_of(done)};
}

task<renew_claim_reply> perform(call_context& context, renew_claim_request request) {
  const auto done = co_await context.write(request.bank, request);
  co_return reply_to_renew(done, request.claim, context.shared().now());
}

FIELDS(renew_claim_reply, NEED(lease_ends), FLAT(receipt))
OPERATION(renew_claim, "Prolong a claim's lease", write, with_key, NEED(bank), NEED(claim),
          MAY(lease_seconds), FLAT(call))

task<release_claim_reply> perform(call_context& context, release_claim_request request) {
  const auto done = co_await context.write(request.bank, request);
  co_return release_claim_reply{receipt_of(done)};
}

OPERATION(release_claim, "Give a claim up, with its task done or not", write, with_key, NEED(bank),
          NEED(claim), MAY(done, "The task is finished, and cannot be claimed again"), FLAT(call))

task<tasks_reply> perform(call_context& context, tasks_request request) {
  return read_bank(context, tasks_query{std::move(request)});
}

FIELDS(task_info, NEED(id, "The item's id, in the version that was last claimed"),
       NEED(state, "Whether it is free, under a lease, or finished"),
       MAY(agent, "Who claimed it last; null for the store's owner"),
       NEED(attempts, "How often it has been claimed"), RARE(claim), RARE(lease_ends))
FIELDS(tasks_reply, NEED(tasks, "The items that have ever been claimed"), MAY(cursor))
OPERATION(tasks, "List the claimed items, each with its state", read, always, NEED(bank),
          RARE(state, "Only the tasks in this state"), FLAT(page), FLAT(call))

} // namespace memactor::detail
