#pragma once

#include "messages/ledger.hpp"

#include <map>
#include <mutex>

namespace memactor::detail {

/// The reads that `audit.log_reads` has yet to write, by bank. Callers add to it under a lock,
/// since a message to the sweeper could not refuse them. Thread-safe.
class read_log {
public:
  /// When the log cannot keep up, the read fails with `overloaded` rather than being left out of
  /// it.
  void add(const std::string& bank, logged_read read) {
    const std::scoped_lock lock(mutex_);
    if (weight_ >= max_weight) {
      fail(error_code::overloaded, "too many reads are waiting to be logged; try again later");
    }
    weight_ += weight_of(read);
    waiting_[bank].push_back(std::move(read));
  }

  /// They stay here until `mark_written`.
  std::map<std::string, std::vector<logged_read>> waiting() {
    const std::scoped_lock lock(mutex_);
    return waiting_;
  }

  /// Drops a bank's oldest reads.
  void mark_written(const std::string& bank, std::size_t count) {
    const std::scoped_lock lock(mutex_);
    auto& reads = waiting_.at(bank);
    for (const auto& read : std::span(reads).first(count)) {
      weight_ -= weight_of(read);
    }
    reads.erase(reads.begin(), reads.begin() + static_cast<std::ptrdiff_t>(count));
    if (reads.empty()) {
      waiting_.erase(bank);
    }
  }

private:
  static constexpr std::size_t max_weight = 1U << 20U;
  static std::size_t weight_of(const logged_read& read) { return 4 + read.ids.size(); }

  std::mutex mutex_;
  std::map<std::string, std::vector<logged_read>> waiting_;
  std::size_t weight_ = 0;
};

} // namespace memactor::detail
