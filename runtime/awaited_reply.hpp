#pragma once

#include "core/base/time.hpp"
#include "runtime/descriptor.hpp"

#include <semaphore.h>

#include <atomic>

namespace memactor::detail {

/// The reply that a blocking call waits for. A `std::promise` makes two system calls where this
/// makes one, on the ledger's time.
class awaited_reply {
public:
  awaited_reply() { ::sem_init(&given_, 0, 0); }
  awaited_reply(const awaited_reply&) = delete;
  awaited_reply& operator=(const awaited_reply&) = delete;
  ~awaited_reply() { ::sem_destroy(&given_); }

  /// Only the first counts.
  void give(result<untyped> outcome) {
    if (is_given_.exchange(true)) {
      return;
    }
    outcome_ = std::move(outcome);
    ::sem_post(&given_);
  }

  /// Nothing at the deadline.
  std::optional<result<untyped>> take(deadline until) {
    const auto seconds = std::chrono::floor<std::chrono::seconds>(until.time_since_epoch());
    const std::chrono::nanoseconds rest = until.time_since_epoch() - seconds;
    const timespec time{seconds.count(), rest.count()};
    while (::sem_clockwait(&given_, CLOCK_MONOTONIC, &time) != 0) {
      if (errno != EINTR) {
        return std::nullopt;
      }
    }
    return std::move(outcome_);
  }

private:
  sem_t given_{};
  std::atomic<bool> is_given_ = false;
  result<untyped> outcome_;
};

} // namespace memactor::detail
