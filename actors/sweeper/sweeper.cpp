#include "actors/support/behavior.hpp"
#include "actors/support/commits.hpp"
#include "actors/support/jobs.hpp"
#include "actors/sweeper/purge.hpp"
#include "trace/events.hpp"

namespace memactor::detail {
namespace {

constexpr std::chrono::milliseconds tick_interval(500);
/// A purge that is held up stalls writers a little each time it tries.
constexpr double seconds_between_purges = 5;
constexpr double max_seconds_between_idle_checks = 30;
/// Retention wakes the sleeping banks once in so many sweeps, which by default is once a day.
constexpr double sweeps_between_visits = 144;

/// A job that comes round again and again, and runs once at a time.
struct routine {
  bool is_running = false;
  deadline last_start = deadline::clock::now();

  bool is_due(double interval_seconds = 0) const {
    const std::chrono::duration<double> waited = deadline::clock::now() - last_start;
    return !is_running && waited.count() >= interval_seconds;
  }
};

/// Does what falls due with time, and what must follow a forget.
class sweeper {
public:
  sweeper(actor_self self, services* shared) : self_(self), shared_(*shared), jobs_(self) {
    tell_self_after(self_, tick_interval, tick{});
  }

  void consume(tick) {
    if (!is_retiring_) {
      tell_self_after(self_, tick_interval, tick{});
      jobs_.start(start_what_is_due());
    }
  }

  void consume(sweep_bank_request request, reply_promise<sweep_reply> reply) {
    jobs_.answer(std::move(reply), sweep({shared_, self_, std::move(request.from)},
                                         std::move(request.bank), request.consolidate));
  }

  void consume(purge_request, reply_promise<purge_backlog> reply) {
    awaiting_purge_.push_back(std::move(reply));
    if (!purging_.is_running) {
      jobs_.start(run(purging_, purge_while_awaited()));
    }
  }

  void consume(session_files_request, reply_promise<nothing> reply) {
    jobs_.answer(std::move(reply), update_session_files());
  }

  void consume(const lease_due& due) {
    auto& first = first_lapses_.try_emplace(due.bank, never).first->second;
    first = std::min(first, due.ends);
  }

  void consume(retire) {
    is_retiring_ = true;
    if (shared_.settings.audit.keep_events) {
      jobs_.start(write_event_log());
    }
    if (!logging_.is_running) {
      jobs_.start(run(logging_, write_read_log()));
    }
    if (shared_.settings.session_files) {
      jobs_.start(follow_session_files());
    }
    jobs_.retire();
  }

private:
  messenger own_messenger(const char* op) const {
    return messenger::background(shared_, self_, op);
  }

  static task<nothing> run(routine& which, task<nothing> job) {
    which = {.is_running = true};
    co_await outcome_of(std::move(job));
    which.is_running = false;
    co_return nothing{};
  }

  task<nothing> start_what_is_due() {
    const auto post = own_messenger("sweep");
    const auto banks = co_await post.ask(live_banks_request());
    const auto& settings = shared_.settings;
    if (*shared_.closing || is_retiring_) {
      co_return nothing{};
    }
    if (settings.audit.log_reads && logging_.is_due()) {
      jobs_.start(run(logging_, write_read_log()));
    }
    if (settings.audit.keep_events && keeping_.is_due()) {
      jobs_.start(run(keeping_, write_event_log()));
    }
    if (!first_lapses_.empty() && lapsing_.is_due()) {
      jobs_.start(run(lapsing_, record_lapses_everywhere()));
    }
    if (settings.session_files && filing_.is_due()) {
      jobs_.start(run(filing_, follow_session_files()));
    }
    if (owes_purge_ && purging_.is_due(seconds_between_purges)) {
      jobs_.start(run(purging_, purge_while_awaited()));
    }
    const auto sweep_seconds = settings.lifecycle.sweep_interval_seconds;
    if (sweep_seconds > 0 && sweeping_.is_due(sweep_seconds)) {
      jobs_.start(run(sweeping_, sweep_all(banks)));
    }
    if (sweep_seconds > 0 && settings.lifecycle.erase_expired_after_seconds &&
        retaining_.is_due(has_visited_all_ ? sweeps_between_visits * sweep_seconds
                                           : sweep_seconds)) {
      has_visited_all_ = true;
      jobs_.start(run(retaining_, erase_overdue_everywhere()));
    }
    const auto& idle_seconds = settings.models.facts_idle_seconds;
    if (settings.models.facts_subject && idle_seconds &&
        extracting_.is_due(std::min(*idle_seconds / 4, max_seconds_between_idle_checks))) {
      jobs_.start(run(extracting_, update_idle_facts(banks)));
    }
    co_return nothing{};
  }

  task<sweep_reply> sweep(messenger post, std::string bank, bool consolidate) {
    const auto snapshot = co_await post.view(bank, agent_role::write);
    const sweep_query search{consolidate};
    auto proposal = co_await post.retrieve(search, snapshot);
    const auto done = co_await post.write(bank, std::move(proposal));
    sweep_reply reply{.expired = ids_named(done, record_type::expire),
                      .stale = ids_named(done, record_type::stale),
                      .consolidated = ids_added(done),
                      .receipt = receipt_of(done)};
    if (shared_.settings.lifecycle.erase_expired_after_seconds) {
      const auto erased = co_await erase_overdue(bank);
      if (erased.state && erased.state->id == done.state->id) {
        reply.erased =
            cleared_ids(*erased.state, done.rights, erased_by(*erased.state, erased.first));
      }
    }
    if (!reply.consolidated.empty() && !done.repeated) {
      auto event = event_of_call(post.from(), trace_type::sweep, shared_.now());
      event.bank = bank;
      event.transaction = reply.receipt.transaction;
      event.ids = reply.consolidated;
      event.counts = {{"consolidated", reply.consolidated.size()}};
      shared_.trace->publish(std::move(event));
    }
    co_return reply;
  }

  /// Retention is the owner's rule, so it does not depend on who asked for the sweep. The commit is
  /// empty if nothing was due.
  task<commit> erase_overdue(std::string bank) {
    const auto post = own_messenger("forget");
    const auto snapshot = co_await post.view(bank);
    auto ids = co_await post.retrieve(overdue_query(), snapshot);
    if (ids.empty()) {
      co_return commit();
    }
    forget_order order;
    order.request = {.bank = bank, .ids = std::move(ids), .reason = "expired, and past retention"};
    order.spares_versions = true;
    auto done = co_await post.write(bank, std::move(order), agent_role::admin);
    co_await outcome_of(post.ask(purge_request()));
    co_return done;
  }

  /// The periodic sweep sees only the banks that are awake.
  task<nothing> erase_overdue_everywhere() {
    const auto post = own_messenger("forget");
    for (named_banks_query page{0}; !is_retiring_ && !*shared_.closing;) {
      const auto rows = co_await post.retrieve(page);
      if (rows.empty()) {
        break;
      }
      for (const auto& row : rows) {
        if (shared_.tends(row.name()) && !*shared_.closing) {
          auto erasing = erase_overdue(row.name());
          co_await outcome_of(std::move(erasing));
        }
      }
      page.position = rows.back().position;
    }
    co_return nothing{};
  }

  task<nothing> sweep_all(std::vector<std::string> banks) {
    for (const auto& bank : banks) {
      if (shared_.tends(bank) && !*shared_.closing) {
        auto sweeping = sweep(own_messenger("sweep"), bank, shared_.settings.lifecycle.consolidate);
        // A bank that cannot be swept now is tried again next time.
        co_await outcome_of(std::move(sweeping));
      }
    }
    co_return nothing{};
  }

  task<nothing> update_idle_facts(std::vector<std::string> banks) {
    const auto post = own_messenger("extract_facts");
    for (const auto& bank : banks) {
      if (shared_.tends(bank)) {
        update_idle_facts_request request{bank};
        co_await outcome_of(post.ask(std::move(request)));
      }
    }
    co_return nothing{};
  }

  /// A request that comes during a purge may follow a forget which that purge misses, so it waits
  /// for the next one.
  task<nothing> purge_while_awaited() {
    do {
      auto served = std::exchange(awaiting_purge_, {});
      const auto left = co_await outcome_of(purge());
      owes_purge_ = !left || !left->erasures.empty();
      for (auto& reply : served) {
        reply.deliver(left);
      }
    } while (!awaiting_purge_.empty());
    co_return nothing{};
  }

  task<purge_backlog> purge() {
    const auto post = own_messenger("forget");
    const auto backlog = co_await erase_due_copies(post);
    co_await update_session_files();
    co_return co_await purge_erasures(post, backlog);
  }

  task<nothing> write_read_log() {
    const auto post = own_messenger("log_reads");
    // The last round must start after the order to retire.
    for (bool is_last = false; !is_last;) {
      is_last = is_retiring_;
      auto waiting = shared_.reads.waiting();
      for (auto& each : waiting) {
        const auto count = each.second.size();
        log_reads reads{std::move(each.second)};
        const auto done = co_await outcome_of(post.write(each.first, std::move(reads)));
        if (done) {
          shared_.reads.mark_written(each.first, count);
        }
      }
      is_last = is_last || !is_retiring_;
    }
    co_return nothing{};
  }

  task<nothing> write_event_log() {
    const auto post = own_messenger("keep_events");
    auto waiting = shared_.events.take();
    for (auto& each : waiting) {
      const auto count = each.second.size();
      keep_events events{std::move(each.second)};
      const auto done = co_await outcome_of(post.write(each.first, std::move(events)));
      if (!done) {
        shared_.events.count_dropped(count);
      }
    }
    co_return nothing{};
  }

  task<nothing> record_lapses_everywhere() {
    const auto post = own_messenger("lapse");
    std::vector<std::string> due;
    for (const auto& [bank, ends] : first_lapses_) {
      if (ends <= shared_.now()) {
        due.push_back(bank);
      }
    }
    for (const auto& bank : due) {
      // A lease that is taken meanwhile puts the bank back.
      first_lapses_.erase(bank);
      const auto done = co_await outcome_of(post.write(bank, end_lapsed_leases()));
      const auto next = done ? first_lease_end(*done->state) : shared_.now();
      if (next != never) {
        consume(lease_due{bank, next});
      }
    }
    co_return nothing{};
  }

  task<nothing> update_session_files() {
    const auto post = own_messenger("session_files");
    const stale_files_query search{session_files_position_};
    const auto stale = co_await post.retrieve(search);
    std::optional<error> problem;
    for (const auto& bank : stale.banks) {
      const auto outcome = co_await outcome_of(update_files_of(post, bank));
      if (!outcome) {
        problem = outcome.error();
      }
    }
    if (problem) {
      fail(problem->code, "the session files: {}", problem->message);
    }
    session_files_position_ = stale.position;
    co_return nothing{};
  }

  static task<nothing> update_files_of(const messenger& post, const std::string& bank) {
    const auto snapshot = co_await post.view(bank);
    co_return co_await post.retrieve(session_files_query(), snapshot);
  }

  /// Nobody waits for this, so a failure is traced. It is tried again next time.
  task<nothing> follow_session_files() {
    const auto outcome = co_await outcome_of(update_session_files());
    if (!outcome) {
      shared_.trace->publish({.type = trace_type::rejection,
                              .time = shared_.now(),
                              .op = "session_files",
                              .code = outcome.error().code,
                              .reason = outcome.error().message});
    }
    co_return nothing{};
  }

  actor_self self_;
  services& shared_;
  routine sweeping_;
  routine retaining_;
  bool has_visited_all_ = false;
  routine purging_;
  routine logging_;
  routine keeping_;
  routine lapsing_;
  /// For each bank that has leases, a time before which none runs out.
  std::map<std::string, timestamp> first_lapses_;
  routine filing_;
  routine extracting_;
  std::vector<reply_promise<purge_backlog>> awaiting_purge_;
  /// Whether an erasure may still be only hidden. A new sweeper cannot know that none is.
  bool owes_purge_ = true;
  /// The session files reflect the store's changes up to here.
  std::uint64_t session_files_position_ = 0;
  bool is_retiring_ = false;
  job_set jobs_;
};

} // namespace

sweeper_actor spawn_sweeper(caf::actor_system& system, services& shared) {
  return spawn_actor<sweeper_actor, sweeper>(system, threading::scheduled, &shared);
}

} // namespace memactor::detail
