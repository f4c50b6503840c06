#include "actors/support/behavior.hpp"
#include "actors/support/commits.hpp"
#include "actors/support/jobs.hpp"
#include "actors/support/messenger.hpp"
#include "trace/events.hpp"

#include <list>

namespace memactor::detail {
namespace {

constexpr std::size_t max_running_folds = 4;
/// Past this, background folds are dropped. Each prompt that is still too long asks again.
constexpr std::size_t max_waiting_folds = 1024;
/// A claim on a session lasts for this many of the model's timeouts.
constexpr double timeouts_per_claim = 4;

void describe_fold(trace_event& event, const commit& done, std::uint64_t kept) {
  event.transaction = receipt_of(done).transaction;
  event.seq = done.last;
  event.ids = ids_added(done);
  std::int64_t saved = 0;
  for (const auto& id : event.ids) {
    const auto& summary = done.state->at(parse_item_id(id).seq);
    saved -= summary.tokens;
    event.counts["stopgaps"] += is_stopgap(summary) ? 1 : 0;
    event.counts["by_model"] += is_built_in(summary) ? 0 : 1;
    for (const auto source : summary.extra().refs) {
      saved += done.state->at(source).tokens;
      event.counts["folded"] += is_turn(done.state->at(source).type) ? 1 : 0;
    }
  }
  event.counts["kept"] = kept;
  event.counts["tokens_saved"] = static_cast<std::uint64_t>(std::max<std::int64_t>(saved, 0));
}

/// 0 if the plan folds only summaries.
seq_t last_turn_folded(const compaction_plan& plan, const bank_state& state) {
  seq_t last = 0;
  for (const auto& planned : plan.summaries) {
    for (const auto source : planned.stored_sources) {
      if (is_turn(state.at(source).type)) {
        last = std::max(last, source);
      }
    }
  }
  return last;
}

/// Makes every fold. It has a retriever plan it on a view, has each summary written, and proposes
/// them to the ledger, which takes those whose sources still stand. A session has one fold at a
/// time, but for immediate ones.
class compressor {
public:
  compressor(actor_self self, services* shared)
      : shared_(*shared), post_(messenger::background(*shared, self, "compact")), jobs_(self) {}

  void consume(fold_request request, reply_promise<commit> reply) {
    if (request.urgency == fold_urgency::immediate) {
      jobs_.answer(std::move(reply), fold(std::move(request)));
      return;
    }
    const bool is_needless = waiting_.size() >= max_waiting_folds || has_fold(waiting_, request) ||
                             has_fold(running_, request);
    if (request.urgency == fold_urgency::background && is_needless) {
      reply.deliver(error{error_code::overloaded, "the fold was left for later"});
      return;
    }
    waiting_.push_back({std::move(request), std::move(reply)});
    start_folds();
  }

  void consume(retire) { jobs_.retire(); }

private:
  struct queued_fold {
    fold_request request;
    reply_promise<commit> reply;
  };
  using fold_list = std::list<queued_fold>;

  static bool has_fold(const fold_list& folds, const fold_request& like) {
    return std::ranges::any_of(folds, [&](const queued_fold& each) {
      return each.request.bank == like.bank && each.request.session == like.session;
    });
  }

  void start_folds() {
    while (running_.size() < max_running_folds) {
      const auto next = std::ranges::find_if(
          waiting_, [&](const queued_fold& each) { return !has_fold(running_, each.request); });
      if (next == waiting_.end()) {
        break;
      }
      running_.splice(running_.end(), waiting_, next);
      jobs_.start(run_queued(next));
    }
    shared_.gauges.compactions = waiting_.size() + running_.size();
  }

  task<nothing> run_queued(fold_list::iterator queued) {
    auto outcome = co_await outcome_of(fold(queued->request));
    auto reply = std::move(queued->reply);
    running_.erase(queued);
    start_folds();
    reply.deliver(std::move(outcome));
    co_return nothing{};
  }

  task<commit> fold(fold_request request) {
    if (!shared_.models.configured() || request.policy == context_policy::sawtooth) {
      co_return co_await plan_and_propose(request, /*by_model=*/false);
    }
    // A model costs money, so processes that share the store agree on who pays.
    const auto snapshot = co_await post_.view(request.bank);
    const auto& state = *snapshot.view->state;
    claim_job claim{{state.id, state.session_number(request.session)},
                    timeouts_per_claim * shared_.settings.models.timeout_seconds};
    const bool is_ours = co_await post_.maintain(claim);
    if (!is_ours && request.urgency == fold_urgency::background) {
      fail(error_code::conflict, "another process is compacting this session");
    }
    auto done = co_await outcome_of(plan_and_propose(request, /*by_model=*/true));
    claim.seconds = 0;
    co_await outcome_of(post_.maintain(claim));
    co_return unwrap(std::move(done));
  }

  task<commit> plan_and_propose(const fold_request& request, bool by_model) {
    const auto snapshot = co_await post_.view(request.bank);
    fold_plan_query planning{request.session, request.room,
                             fold_terms{request.policy, request.fold_before, by_model},
                             request.folds};
    auto plan = co_await post_.retrieve(std::move(planning), snapshot);
    if (plan.summaries.empty()) {
      const auto& state = snapshot.view->state;
      co_return commit{state, snapshot.rights, 0, state->head(), state->hash};
    }
    for (std::size_t index = 0; by_model && index < plan.summaries.size(); ++index) {
      co_await write_text(plan, index, snapshot);
    }
    const auto kept = plan.kept;
    const auto last_turn = last_turn_folded(plan, *snapshot.view->state);
    auto done = co_await post_.write(request.bank, std::move(plan));
    if (done.first == 0) {
      co_return done;
    }
    auto event = event_of_call(request.cause, trace_type::compaction, shared_.now());
    describe_fold(event, done, kept);
    event.session = request.session;
    event.bank = request.bank;
    shared_.trace->publish(std::move(event));
    if (by_model && last_turn != 0 && shared_.settings.models.facts_subject) {
      update_facts_request update{request.bank, done.state->at(last_turn).session, last_turn};
      co_await outcome_of(post_.ask(std::move(update)));
    }
    co_return done;
  }

  task<nothing> write_text(compaction_plan& plan, std::size_t index,
                           const bank_snapshot& snapshot) {
    summary_sources_query loading{plan, index};
    auto sources = co_await post_.retrieve(std::move(loading), snapshot);
    if (!sources) {
      co_return nothing{};
    }
    auto& planned = plan.summaries[index];
    if (planned.sensitivity <= shared_.settings.models.max_sensitivity) {
      summarise_request request{*std::move(sources), planned.max_tokens};
      planned.written = co_await post_.ask(std::move(request));
    } else {
      built_in_summary_query request{*std::move(sources), planned.max_tokens};
      planned.written = co_await post_.retrieve(std::move(request));
    }
    co_return nothing{};
  }

  services& shared_;
  const messenger post_;
  fold_list waiting_;
  fold_list running_;
  job_set jobs_;
};

} // namespace

compressor_actor spawn_compressor(caf::actor_system& system, services& shared) {
  return spawn_actor<compressor_actor, compressor>(system, threading::scheduled, &shared);
}

} // namespace memactor::detail
