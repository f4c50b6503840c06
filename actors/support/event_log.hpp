#pragma once

#include <memactor/trace.hpp>

#include <map>
#include <mutex>
#include <utility>

namespace memactor::detail {

/// The events that `audit.keep_events` has yet to write, by bank. Thread-safe.
class event_log {
public:
  /// A read is not failed for the sake of its event. When the log cannot keep up, events are
  /// dropped, and the next one that is kept counts them.
  void add(trace_event event) {
    const std::scoped_lock lock(mutex_);
    if (weight_ >= max_weight) {
      ++dropped_;
      return;
    }
    if (dropped_ > 0) {
      event.counts["events_not_kept"] = std::exchange(dropped_, 0);
    }
    weight_ += 16 + event.ids.size();
    auto& of_bank = waiting_[event.bank.value()];
    of_bank.push_back(std::move(event));
  }

  std::map<std::string, std::vector<trace_event>> take() {
    const std::scoped_lock lock(mutex_);
    weight_ = 0;
    return std::exchange(waiting_, {});
  }

  void count_dropped(std::size_t events) {
    const std::scoped_lock lock(mutex_);
    dropped_ += events;
  }

private:
  static constexpr std::size_t max_weight = 1U << 20U;

  std::mutex mutex_;
  std::map<std::string, std::vector<trace_event>> waiting_;
  std::size_t weight_ = 0;
  std::uint64_t dropped_ = 0;
};

} // namespace memactor::detail
