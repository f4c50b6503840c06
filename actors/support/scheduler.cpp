#include "actors/support/scheduler.hpp"

#include <caf/detail/set_thread_name.hpp>
#include <caf/detail/thread_safe_actor_clock.hpp>
#include <caf/scheduled_actor.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

#include <condition_variable>
#include <deque>
#include <thread>

namespace memactor::detail {
namespace {

/// CAF 0.17 leaves this bit of an actor's flags unused.
constexpr int may_block_flag = 0x0010'0000;

/// An actor waits for the thread which made it ready for less than two of these.
constexpr std::chrono::microseconds watch_interval(500);
/// The watch sleeps after so many intervals with nothing to do, until there is again.
constexpr int watches_before_sleep = 10;

bool may_block(caf::resumable& job) {
  return job.subtype() == caf::resumable::scheduled_actor &&
         static_cast<caf::scheduled_actor&>(job).getf(may_block_flag);
}

class job_queue {
public:
  bool empty() const { return jobs_.empty(); }
  std::size_t size() const { return jobs_.size(); }
  void push_back(caf::resumable* job) { jobs_.push_back(job); }

  caf::resumable* take_first() {
    auto* const first = jobs_.front();
    jobs_.pop_front();
    ++taken_;
    return first;
  }

  /// How many jobs it has ever been given.
  std::uint64_t given() const { return taken_ + jobs_.size(); }
  bool still_holds_any_of_first(std::uint64_t count) const { return taken_ < count; }

private:
  std::deque<caf::resumable*> jobs_;
  std::uint64_t taken_ = 0;
};

class relay_scheduler final : public caf::scheduler::abstract_coordinator {
public:
  relay_scheduler(caf::actor_system& system, log_sink log)
      : abstract_coordinator(system), log_(std::move(log)) {}

  /// The one whose worker this thread is, or null.
  static inline thread_local relay_scheduler* current = nullptr;

  void enqueue(caf::resumable* job) override {
    std::unique_lock lock(mutex_);
    (may_block(*job) ? blocking_jobs_ : brief_jobs_).push_back(job);
    if (current != this) {
      wake_workers(lock);
    } else if (std::exchange(watches_left_, watches_before_sleep) == 0) {
      watch_wanted_.notify_one();
    }
  }

  void share_ready_jobs() {
    std::unique_lock lock(mutex_);
    wake_workers(lock);
  }

  caf::detail::thread_safe_actor_clock& clock() noexcept override { return clock_; }

  void start() override {
    clock_thread_ = start_thread("caf.clock", [this] { clock_.run_dispatch_loop(); });
    watch_thread_ = start_thread("memactor.watch", [this] { watch(); });
    std::unique_lock lock(mutex_);
    add_worker();
    lock.unlock();
    abstract_coordinator::start();
  }

  void stop() override {
    std::unique_lock lock(mutex_);
    is_stopping_ = true;
    lock.unlock();
    watch_wanted_.notify_one();
    watch_thread_.join();
    for (const auto& each : workers_) {
      each->woken.notify_one();
      each->thread.join();
    }
    stop_actors();
    clock_.cancel_dispatch_loop();
    clock_thread_.join();
    // Cleaning one up may make another ready.
    while (!blocking_jobs_.empty() || !brief_jobs_.empty()) {
      cleanup_and_release((brief_jobs_.empty() ? blocking_jobs_ : brief_jobs_).take_first());
    }
  }

private:
  struct worker final : caf::execution_unit {
    using execution_unit::execution_unit;
    void exec_later(caf::resumable* job) override { system().scheduler().enqueue(job); }

    std::thread thread;
    std::condition_variable woken;
    bool is_idle = false;
  };
  using worker_ptr = std::shared_ptr<worker>;

  std::thread start_thread(const char* name, std::function<void()> body) {
    return std::thread([this, name, body = std::move(body)] {
      caf::detail::set_thread_name(name);
      system().thread_started();
      body();
      system().thread_terminates();
    });
  }

  std::size_t runnable_brief_jobs() const {
    return std::min(brief_jobs_.size(), num_workers() - brief_running_);
  }
  std::size_t runnable_jobs() const { return blocking_jobs_.size() + runnable_brief_jobs(); }

  void add_worker() {
    const auto added = std::make_shared<worker>(&system());
    added->thread = start_thread("memactor.worker", [this, added] { work(added); });
    workers_.push_back(added);
    lacks_threads_ = false;
    ++workers_coming_;
  }

  /// Has a worker come for each job that can run now, and releases the lock.
  void wake_workers(std::unique_lock<std::mutex>& lock) {
    std::vector<worker_ptr> chosen;
    std::optional<boost::json::object> refusal;
    try {
      while (!is_stopping_ && workers_coming_ < runnable_jobs()) {
        if (idle_.empty()) {
          add_worker();
          continue;
        }
        // The one that worked last has the warmest caches.
        chosen.push_back(std::move(idle_.back()));
        idle_.pop_back();
        chosen.back()->is_idle = false;
        ++workers_coming_;
      }
    } catch (const std::system_error& refused) {
      // The jobs stay queued for the workers that there are.
      if (!std::exchange(lacks_threads_, true)) {
        refusal = boost::json::object{{"workers", workers_.size()}, {"reason", refused.what()}};
      }
    }
    lock.unlock();
    for (const auto& each : chosen) {
      each->woken.notify_one();
    }
    if (refusal) {
      log_event(log_, log_level::warning, "thread_refused", *std::move(refusal));
    }
  }

  void work(const worker_ptr& self) {
    current = this;
    std::unique_lock lock(mutex_);
    while (!is_stopping_) {
      --workers_coming_;
      while (!is_stopping_ && runnable_jobs() > 0) {
        run_next_job(*self, lock);
      }
      self->is_idle = true;
      idle_.push_back(self);
      // It does not spin first. That takes a core from callers, and yielding one delays the next
      // job.
      self->woken.wait(lock, [&] { return !self->is_idle || is_stopping_; });
    }
  }

  /// The lock is released meanwhile.
  void run_next_job(worker& self, std::unique_lock<std::mutex>& lock) {
    // A wait for the store starts first, unless no other thread could do the brief jobs meanwhile.
    const bool blocks = !blocking_jobs_.empty() && (!lacks_threads_ || runnable_brief_jobs() == 0);
    auto& jobs = blocks ? blocking_jobs_ : brief_jobs_;
    auto* const job = jobs.take_first();
    brief_running_ += blocks ? 0 : 1;
    if (blocks) {
      wake_workers(lock);
    } else {
      lock.unlock();
    }
    // With one message at a time, an answer never waits while its sender blocks on the next.
    const auto outcome = job->resume(&self, blocks ? 1 : max_throughput());
    const bool has_more = outcome == caf::resumable::resume_later;
    if (!has_more) {
      intrusive_ptr_release(job);
    }
    lock.lock();
    brief_running_ -= blocks ? 0 : 1;
    if (has_more) {
      jobs.push_back(job);
    }
  }

  /// Finds workers for the jobs whose sender has gone on working.
  void watch() {
    std::unique_lock lock(mutex_);
    while (!is_stopping_) {
      watch_wanted_.wait(lock, [&] { return watches_left_ > 0 || is_stopping_; });
      const auto blocking_due = blocking_jobs_.given();
      const auto brief_due = brief_jobs_.given();
      watch_wanted_.wait_for(lock, watch_interval, [&] { return is_stopping_; });
      if (blocking_jobs_.empty() && brief_jobs_.empty()) {
        --watches_left_;
      } else if (blocking_jobs_.still_holds_any_of_first(blocking_due) ||
                 brief_jobs_.still_holds_any_of_first(brief_due)) {
        wake_workers(lock);
        lock.lock();
      }
    }
  }

  const log_sink log_;
  caf::detail::thread_safe_actor_clock clock_;
  std::thread clock_thread_;
  std::thread watch_thread_;

  /// Guards all that follows.
  std::mutex mutex_;
  job_queue blocking_jobs_;
  job_queue brief_jobs_;
  std::size_t brief_running_ = 0;
  std::vector<worker_ptr> workers_;
  std::vector<worker_ptr> idle_;
  /// Those that have been woken or started, and have not looked at the queues yet.
  std::size_t workers_coming_ = 0;
  /// The system refused the last thread that was asked of it.
  bool lacks_threads_ = false;
  std::condition_variable watch_wanted_;
  int watches_left_ = 0;
  bool is_stopping_ = false;
};

} // namespace

void use_relay_scheduler(caf::actor_system_config& settings, log_sink log) {
  settings.module_factories.emplace_back([log = std::move(log)](caf::actor_system& system) {
    return new relay_scheduler(system, log);
  });
}

void allow_to_block(caf::abstract_actor& actor) { actor.setf(may_block_flag); }

void run_receivers_elsewhere() {
  if (relay_scheduler::current != nullptr) {
    relay_scheduler::current->share_ready_jobs();
  }
}

} // namespace memactor::detail
