#pragma once

#include "core/base/time.hpp"

#include <memactor/call.hpp>
#include <memactor/config.hpp>
#include <memactor/result.hpp>

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

namespace memactor::detail {

/// Held for as long as the work that was admitted goes on, even after its caller gave up.
using permit = std::shared_ptr<void>;

/// Bounds the work inside the runtime by count and by bytes, since CAF's mailboxes have no bound.
/// An agent gets no more than its fair share.
class admission : public std::enable_shared_from_this<admission> {
public:
  explicit admission(const limits_config& limits)
      : max_requests_(limits.pending_requests), max_bytes_(limits.pending_bytes),
        max_watchers_(limits.watchers) {}

  /// Waits for room until `until`. Fails with `overloaded`, or with `unavailable` once closed.
  permit admit(std::size_t bytes, deadline until, const std::optional<std::string>& agent = {});

  /// For a call that may wait for news. Fails at once, in the same ways. Those have a limit of
  /// their own, so that they cannot keep out the writes which they wait for.
  permit admit_watcher(std::size_t bytes, const std::optional<std::string>& agent = {});

  /// `listener` is called whenever a permit's share is given back, on any thread. Set it before
  /// anything is admitted.
  void on_room(std::function<void()> listener) { on_room_ = std::move(listener); }

  /// For work that bounds itself. Null once closed.
  permit admit_background();

  /// A permit's share of the limits, which `close` does not wait for. An answer holds it while it
  /// waits for the user's completion, so that a slow completion cannot pile answers up.
  static std::shared_ptr<void> share_of(const permit& allowed) {
    return *static_cast<const std::shared_ptr<void>*>(allowed.get());
  }

  /// How many requests are pending, and their bytes.
  std::pair<std::size_t, std::size_t> pending();

  std::size_t watchers();

  /// Admits nothing more, and waits for every permit to be dropped.
  void close();
  bool closed() const { return closing_.stop_requested(); }
  std::stop_token closing() const { return closing_.get_token(); }

private:
  /// What one permit counts for.
  struct share {
    std::size_t requests = 0;
    std::size_t watchers = 0;
    std::size_t bytes = 0;

    void add(const share& more) {
      requests += more.requests;
      watchers += more.watchers;
      bytes += more.bytes;
    }
    void remove(const share& less) {
      requests -= less.requests;
      watchers -= less.watchers;
      bytes -= less.bytes;
    }
  };
  permit issue(share taken, const std::optional<std::string>& agent = {});
  bool has_room(share wanted, const std::optional<std::string>& agent) const;
  void give_back(share taken, const std::optional<std::string>& agent);

  std::size_t max_requests_;
  std::size_t max_bytes_;
  std::size_t max_watchers_;
  std::function<void()> on_room_;
  std::stop_source closing_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t permits_ = 0;
  share taken_;
  std::map<std::string, share> taken_by_;
};

} // namespace memactor::detail
