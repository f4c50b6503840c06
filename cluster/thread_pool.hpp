#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace memactor::detail {

/// Runs work that waits on the network, on threads that it starts as they are needed. Its queue has
/// no bound of its own, so the work must have been admitted.
class thread_pool {
public:
  explicit thread_pool(std::size_t max_threads) : max_threads_(max_threads) {}
  thread_pool(const thread_pool&) = delete;
  thread_pool& operator=(const thread_pool&) = delete;
  ~thread_pool() { stop(); }

  /// `work` must not throw.
  void run(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(work));
    if (waiting_.size() > idle_ && threads_.size() < max_threads_) {
      threads_.emplace_back([this] { serve(); });
    }
    changed_.notify_one();
  }

  /// Finishes what is waiting, and ends the threads.
  void stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    changed_.notify_all();
    const auto ending = std::exchange(threads_, {});
    lock.unlock();
  }

private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty() || !stopping_) {
      if (waiting_.empty()) {
        ++idle_;
        changed_.wait(lock);
        --idle_;
        continue;
      }
      auto work = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      std::exchange(work, nullptr)();
      lock.lock();
    }
  }

  std::size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> waiting_;
  std::size_t idle_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

} // namespace memactor::detail
