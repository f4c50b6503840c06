#pragma once

#include "actors/support/requests.hpp"
#include "actors/support/task.hpp"

#include <list>

namespace memactor::detail {

/// The coroutines that an actor has under way. Their replies come through its mailbox, so they run
/// only inside the actor and may use its state. If it crashes, they end where they wait.
class job_set {
public:
  explicit job_set(actor_self self) : self_(self) {}
  job_set(const job_set&) = delete;
  job_set& operator=(const job_set&) = delete;
  ~job_set();

  /// Runs the job until it first waits. Its failure is dropped.
  void start(task<nothing> job) { run(std::move(job)); }

  /// The same, and answers a request with its outcome.
  template <class Reply>
  void answer(reply_promise<Reply> reply, task<Reply> job) {
    start(deliver(std::move(reply), std::move(job)));
  }

  /// Stops the actor once no job is left.
  void retire();

private:
  template <class Reply>
  static task<nothing> deliver(reply_promise<Reply> reply, task<Reply> job) {
    auto outcome = co_await outcome_of(std::move(job));
    reply.deliver(std::move(outcome));
    co_return nothing{};
  }

  detached_task run(task<nothing> job);
  void stop_if_done();

  actor_self self_;
  /// Oldest first, so that a crash answers their callers in a repeatable order.
  std::list<std::coroutine_handle<>> running_;
  bool retiring_ = false;
};

} // namespace memactor::detail
