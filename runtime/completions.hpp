#pragma once

#include "core/base/time.hpp"

#include <memactor/result.hpp>

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace memactor::detail {

/// Runs the completions of asynchronous calls, so that a slow one stalls no actor. It also keeps
/// those calls' deadlines. Its threads start with its first work. Thread-safe.
class completion_queue {
public:
  using ticket = std::pair<deadline, std::uint64_t>;

  explicit completion_queue(std::size_t threads) { state_->threads = threads; }
  completion_queue(const completion_queue&) = delete;
  completion_queue& operator=(const completion_queue&) = delete;
  ~completion_queue() { stop(); }

  /// `listener` hears of each completion that threw, or held its thread for long. Set it before any
  /// work is given.
  void on_fault(std::function<void(const error&)> listener) {
    state_->on_fault = std::move(listener);
  }

  /// `on_timeout` runs at the deadline, unless the ticket is settled first.
  ticket expect(deadline until, std::function<void()> on_timeout);
  /// Runs `answer` in place of the timeout. After the timeout, it drops it.
  void settle(const ticket& which, std::function<void()> answer);

  /// Runs what is ready or due, then ends the threads. A completion may call it.
  void stop();

private:
  struct shared_state {
    std::size_t threads = 1;
    std::function<void(const error&)> on_fault;
    /// Guards all that follows.
    std::mutex mutex;
    std::condition_variable changed;
    std::map<ticket, std::function<void()>> waiting;
    std::deque<std::function<void()>> ready;
    std::uint64_t issued = 0;
    bool stopping = false;
    /// While a lone thread sleeps: when it will look at the deadlines by itself.
    deadline wakes_at = deadline::min();
  };
  static void serve(shared_state& state);
  static void run(const shared_state& state, std::function<void()> work);

  std::shared_ptr<shared_state> state_ = std::make_shared<shared_state>();
  std::vector<std::thread> threads_;
};

} // namespace memactor::detail
