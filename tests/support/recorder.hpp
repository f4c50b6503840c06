#pragma once

#include "tests/support/test.hpp"

#include <mutex>

/// Collects trace events as JSON.
class recorder {
public:
  explicit recorder(const runtime& memory, trace_filter filter = {})
      : subscription_(memory.subscribe(
            [this](const trace_event& event) {
              const std::scoped_lock lock(mutex_);
              events_.push_back(to_json(event));
            },
            std::move(filter))) {}

  json::array so_far() {
    const std::scoped_lock lock(mutex_);
    return events_;
  }

  /// Every event published before the call.
  json::array finish() {
    subscription_.cancel();
    return so_far();
  }

private:
  std::mutex mutex_;
  json::array events_;
  subscription subscription_;
};
