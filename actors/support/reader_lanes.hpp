#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace memactor::detail {

/// Keeps one tenant's queries from taking every retriever. Those past its share wait in a lane of
/// its own, and not in a mailbox that others use. Thread-safe.
class reader_lanes {
public:
  /// `share` is the most that one lane runs at once. Once `crowd` are running, a lane gets only
  /// one.
  reader_lanes(std::size_t share, std::size_t crowd) : share_(share), crowd_(crowd) {}

  /// Calls `start` now, or inside a later `leave`. Each start needs its own `leave`.
  void enter(const std::string& lane, std::function<void()> start) {
    std::unique_lock lock(mutex_);
    auto& own = lanes_[lane];
    if (own.running > 0 && (own.running >= share_ || running_ >= crowd_)) {
      own.waiting.push_back(std::move(start));
      return;
    }
    ++own.running;
    ++running_;
    lock.unlock();
    start();
  }

  void leave(const std::string& lane) {
    std::unique_lock lock(mutex_);
    const auto found = lanes_.find(lane);
    auto& own = found->second;
    if (!own.waiting.empty() && (own.running == 1 || running_ <= crowd_)) {
      const auto next = std::move(own.waiting.front());
      own.waiting.pop_front();
      lock.unlock();
      next();
      return;
    }
    --running_;
    if (--own.running == 0) {
      lanes_.erase(found);
    }
  }

private:
  struct lane_state {
    std::size_t running = 0;
    std::deque<std::function<void()>> waiting;
  };

  const std::size_t share_;
  const std::size_t crowd_;
  std::mutex mutex_;
  std::map<std::string, lane_state> lanes_;
  std::size_t running_ = 0;
};

} // namespace memactor::detail
