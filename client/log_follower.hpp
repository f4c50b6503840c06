#pragma once

#include "runtime/backend.hpp"

namespace memactor::detail {

/// Reads a cluster's commits from the store's log, through `changes`. Unlike the events that nodes
/// push, those outlast a failover.
class log_follower {
public:
  /// It starts from now, or from when the cluster next answers. `source` must outlive it.
  log_follower(backend& source, trace_callback deliver);

  /// Has it look at once. Thread-safe.
  void hurry();

private:
  /// False if there may be more to read at once.
  bool catch_up(const std::stop_token& stop);

  backend& source_;
  const trace_callback deliver_;
  std::optional<std::string> cursor_;
  std::mutex mutex_;
  std::condition_variable_any hurried_;
  bool is_hurried_ = false;
  std::jthread thread_;
};

} // namespace memactor::detail
