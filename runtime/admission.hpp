#pragma once

#include "core/base/time.hpp"

#include <memactor/call.hpp>
#include <memactor/config.hpp>

#include <condition_variable>
#include <memory>
#include <mutex>

namespace memactor::detail {

/// Held for as long as the work that was admitted goes on, even after its caller gave up.
using permit = std::shared_ptr<void>;

/// Bounds the work inside the runtime by count and by bytes, since CAF's mailboxes have no bound.
class admission : public std::enable_shared_from_this<admission> {
public:
  explicit admission(const limits_config& limits)
      : max_requests_(limits.pending_requests), max_bytes_(limits.pending_bytes) {}

  /// Waits for room until `until`. Fails with `overloaded`, or with `unavailable` once closed.
  permit admit(std::size_t bytes, deadline until);

  /// For a client's own work, which bounds itself. Null once closed.
  permit admit_background();

  /// A permit's share of the limits, which `close` does not wait for. An answer holds it while it
  /// waits for the user's completion, so that a slow completion cannot pile answers up.
  static std::shared_ptr<void> share_of(const permit& allowed) {
    return *static_cast<const std::shared_ptr<void>*>(allowed.get());
  }

  /// How many requests are pending, and their bytes.
  std::pair<std::size_t, std::size_t> pending();

  /// Admits nothing more, and waits for every permit to be dropped.
  void close();
  bool closed();

private:
  permit issue(std::size_t requests, std::size_t bytes);

  std::size_t max_requests_;
  std::size_t max_bytes_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t permits_ = 0;
  std::size_t requests_ = 0;
  std::size_t bytes_ = 0;
  bool closed_ = false;
};

} // namespace memactor::detail
