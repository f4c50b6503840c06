#pragma once

#include "core/base/time.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace memactor::detail {

/// The thread on which users' completions run, so that a slow one stalls no actor. It also keeps
/// the deadlines of asynchronous calls.
class completion_thread {
public:
  using ticket = std::pair<deadline, std::uint64_t>;

  completion_thread() = default;
  completion_thread(const completion_thread&) = delete;
  completion_thread& operator=(const completion_thread&) = delete;
  ~completion_thread() { stop(); }

  /// `on_timeout` runs at the deadline, unless the ticket is settled first.
  ticket expect(deadline until, std::function<void()> on_timeout);
  /// Runs `answer` in place of the timeout. After the timeout, it drops it.
  void settle(const ticket& which, std::function<void()> answer);

  /// Runs what is ready, then ends the thread. A completion may call it.
  void stop();

private:
  struct shared_state {
    std::mutex mutex;
    std::condition_variable changed;
    std::map<ticket, std::function<void()>> waiting;
    std::deque<std::function<void()>> ready;
    std::uint64_t issued = 0;
    bool stopping = false;
    /// While the thread sleeps: when it will look at the deadlines by itself.
    deadline wakes_at = deadline::min();
  };
  static void serve(shared_state& state);

  std::shared_ptr<shared_state> state_ = std::make_shared<shared_state>();
  std::thread thread_;
};

} // namespace memactor::detail
