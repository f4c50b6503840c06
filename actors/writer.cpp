#include "actors/support/behavior.hpp"

#include <deque>
#include <thread>

namespace memactor::detail {
namespace {

constexpr std::size_t max_commit_bytes = 8U << 20U;
constexpr std::size_t busy_appends = 4;

/// Makes every write to the store. It commits the batches of all banks together.
class writer {
public:
  writer(actor_self self, services* shared)
      : self_(self), shared_(*shared), store_(*shared->store) {}

  void consume(commit_request request, reply_promise<append_outcome> reply) {
    waiting_.push_back({std::move(request), std::move(reply)});
    if (waiting_.size() == 1) {
      linger();
      tell_self(self_, process_queue{});
    }
  }

  void consume(process_queue) {
    commit_group();
    if (!waiting_.empty()) {
      tell_self(self_, process_queue{});
    }
  }

  void consume(const upkeep_request& request, reply_promise<any_reply_of<upkeep>> reply) {
    const auto run = [&](const auto& what) -> any_reply_of<upkeep> {
      return perform(what, request.until);
    };
    reply.deliver(attempt([&] { return std::visit(run, request.what); }));
  }

  void consume(retire) { self_->quit(); }

private:
  struct waiting_commit {
    commit_request request;
    reply_promise<append_outcome> reply;
  };

  /// A commit costs a database far more than a record does, and all its nodes share it. So after a
  /// commit that had company, the next waits a little for more. A lone writer never waits.
  void linger() const {
    constexpr std::chrono::milliseconds longest_linger(4);
    if (store_.is_remote() && had_company_) {
      std::this_thread::sleep_until(last_ended_ +
                                    std::min<deadline::duration>(last_took_, longest_linger));
    }
  }

  /// Commits what is waiting, up to the cap, in one synced transaction.
  void commit_group() {
    std::vector<const append_batch*> batches;
    std::size_t bytes = 0;
    auto until = deadline::max();
    while (bytes < max_commit_bytes && batches.size() < waiting_.size()) {
      const auto& next = waiting_[batches.size()].request;
      batches.push_back(next.batch.get());
      bytes += next.batch->bytes();
      until = std::min(until, next.until);
    }

    const auto began = deadline::clock::now();
    auto outcomes = attempt([&] { return store_.append(batches, until); });
    if (!outcomes) {
      outcomes =
          std::vector(batches.size(), append_outcome{append_status::unknown, outcomes.error()});
    }

    const auto now = deadline::clock::now();
    last_ended_ = now;
    last_took_ = now - began;
    had_company_ = shared_.gauges.appends >= busy_appends;
    for (auto& outcome : *outcomes) {
      auto served = std::move(waiting_.front());
      waiting_.pop_front();
      if (outcome.status == append_status::failed && now >= until && now < served.request.until) {
        // Another bank's deadline ended the wait, not this one's.
        waiting_.push_back(std::move(served));
      } else {
        served.reply.deliver(std::move(outcome));
      }
    }
  }

  nothing perform(const save_derived& what, deadline until) {
    // A checkpoint is not worth holding up the appends behind it: losing one costs only time.
    if (what.kind == derived_kind::checkpoint) {
      until = after_seconds(1);
    }
    store_.save_derived(what.bank, what.kind, what.blob, what.made_at, until);
    return {};
  }

  nothing perform(const drop_derived& what, deadline until) {
    store_.drop_derived(what.bank, what.kind, until);
    return {};
  }

  bool perform(const claim_job& what, deadline until) {
    return store_.claim(what.job, shared_.holder, what.seconds, until);
  }

  nothing perform(const save_token& what, deadline until) {
    store_.save_token(what.token, until);
    return {};
  }

  nothing perform(const drop_token& what, deadline until) {
    store_.drop_token(what.hash, until);
    return {};
  }

  bool perform(purge_store, deadline) { return store_.purge(after_seconds(2)); }

  std::uint64_t perform(vacuum_store, deadline until) { return store_.vacuum(until); }

  actor_self self_;
  services& shared_;
  log_store& store_;
  std::deque<waiting_commit> waiting_;
  deadline last_ended_{};
  deadline::duration last_took_{};
  bool had_company_ = false;
};

} // namespace

writer_actor spawn_writer(caf::actor_system& system, services& shared, threading mode) {
  return spawn_actor<writer_actor, writer>(system, mode, &shared);
}

} // namespace memactor::detail
