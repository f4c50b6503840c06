#pragma once

#include "core/base/failure.hpp"

#include <map>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace memactor::detail {

struct logged_read {
  std::optional<std::string> agent;
  std::string_view op;
  std::vector<std::string> ids;
};

/// The reads that `audit.log_reads` has yet to write, by bank. Thread-safe.
class read_log {
public:
  using batch = std::map<std::string, std::vector<logged_read>>;

  /// When the log cannot keep up, the read is refused rather than left out of it.
  void add(const std::string& bank, logged_read read) {
    const std::scoped_lock lock(mutex_);
    if (weight_ >= max_weight) {
      fail(error_code::overloaded, "too many reads are waiting to be logged; try again later");
    }
    weight_ += weight_of(read);
    waiting_[bank].push_back(std::move(read));
  }

  /// They still count against the limit, until they are given to `written` or `put_back`.
  batch take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(waiting_, {});
  }

  void written(const std::vector<logged_read>& reads) {
    const std::scoped_lock lock(mutex_);
    for (const auto& read : reads) {
      weight_ -= weight_of(read);
    }
  }

  void put_back(const std::string& bank, const std::vector<logged_read>& reads) {
    const std::scoped_lock lock(mutex_);
    auto& later = waiting_[bank];
    later.insert(later.begin(), reads.begin(), reads.end());
  }

private:
  static constexpr std::size_t max_weight = 1U << 20U;
  static std::size_t weight_of(const logged_read& read) { return 4 + read.ids.size(); }

  std::mutex mutex_;
  batch waiting_;
  std::size_t weight_ = 0;
};

} // namespace memactor::detail
