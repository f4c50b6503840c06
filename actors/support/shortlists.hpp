#pragma once

#include "core/write/claims.hpp"

#include <map>
#include <mutex>

namespace memactor::detail {

/// The last shortlist that was made for each bank, agent and filter. With it, a claim goes straight
/// to the ledger, without a view or a search; a mailbox here would give back one of those hops. It
/// holds no text. Thread-safe.
class shortlist_table {
public:
  using list_ptr = std::shared_ptr<const task_shortlist>;

  /// Null if it has none.
  list_ptr find(const digest& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = lists_.find(key);
    return found != lists_.end() ? found->second : nullptr;
  }

  /// When it is full, it starts over, which costs each worker one search.
  void keep(const digest& key, list_ptr list) {
    const std::scoped_lock lock(mutex_);
    if (lists_.size() >= max_lists && !lists_.contains(key)) {
      lists_.clear();
    }
    lists_[key] = std::move(list);
  }

private:
  static constexpr std::size_t max_lists = 4096;

  std::mutex mutex_;
  std::map<digest, list_ptr> lists_;
};

} // namespace memactor::detail
