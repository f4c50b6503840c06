#include "runtime/admission.hpp"

#include "core/base/failure.hpp"
#include "core/base/fair_share.hpp"

namespace memactor::detail {

bool admission::has_room(share wanted, const std::optional<std::string>& agent) const {
  const auto found = agent ? taken_by_.find(*agent) : taken_by_.end();
  const auto fits = [&](std::size_t share::* part, std::size_t capacity) {
    const auto all = taken_.*part + wanted.*part;
    const auto own = found != taken_by_.end() ? found->second.*part : 0;
    return own == 0 ? all <= capacity : is_fair_share(own + wanted.*part, all, capacity);
  };
  if (wanted.watchers > 0) {
    return fits(&share::watchers, max_watchers_);
  }
  return taken_.requests == 0 ||
         (fits(&share::requests, max_requests_) && fits(&share::bytes, max_bytes_));
}

permit admission::admit(std::size_t bytes, deadline until,
                        const std::optional<std::string>& agent) {
  const share wanted{.requests = 1, .bytes = bytes};
  std::unique_lock lock(mutex_);
  const bool room =
      changed_.wait_until(lock, until, [&] { return closed() || has_room(wanted, agent); });
  if (closed()) {
    throw failure(runtime_closed());
  }
  if (!room && agent) {
    // The totals are other tenants' business.
    fail(error_code::overloaded, "too many requests are pending; try again later");
  }
  if (!room) {
    fail(error_code::overloaded, "{} requests holding {} bytes are pending; try again later",
         taken_.requests, taken_.bytes);
  }
  return issue(wanted, agent);
}

permit admission::admit_watcher(std::size_t bytes, const std::optional<std::string>& agent) {
  // Its request is held for long, and a filter has no need to be large.
  constexpr std::size_t max_watcher_bytes = 256U << 10U;
  if (bytes > max_watcher_bytes) {
    fail(error_code::too_large, "a request that waits may hold {} bytes, and this one holds {}",
         max_watcher_bytes, bytes);
  }
  const std::scoped_lock lock(mutex_);
  if (closed()) {
    throw failure(runtime_closed());
  }
  if (taken_.watchers >= max_watchers_) {
    fail(error_code::overloaded,
         "{} calls are waiting already, which is the limit 'limits.watchers'", taken_.watchers);
  }
  if (!has_room({.watchers = 1}, agent)) {
    fail(error_code::overloaded, "this agent has its share of 'limits.watchers' waiting already");
  }
  return issue({.watchers = 1}, agent);
}

permit admission::admit_background() {
  const std::scoped_lock lock(mutex_);
  return closed() ? nullptr : issue({});
}

void admission::give_back(share taken, const std::optional<std::string>& agent) {
  std::unique_lock lock(mutex_);
  taken_.remove(taken);
  if (agent) {
    auto& own = taken_by_[*agent];
    own.remove(taken);
    if (own.requests + own.watchers == 0) {
      taken_by_.erase(*agent);
    }
  }
  changed_.notify_all();
  lock.unlock();
  if (on_room_) {
    on_room_();
  }
}

permit admission::issue(share taken, const std::optional<std::string>& agent) {
  ++permits_;
  taken_.add(taken);
  if (agent) {
    taken_by_[*agent].add(taken);
  }
  const auto self = shared_from_this();
  auto* held = new std::shared_ptr<void>(
      this, [self, taken, agent](void*) { self->give_back(taken, agent); });
  return {held, [self](std::shared_ptr<void>* own_share) {
            delete own_share;
            const std::scoped_lock lock(self->mutex_);
            --self->permits_;
            self->changed_.notify_all();
          }};
}

std::pair<std::size_t, std::size_t> admission::pending() {
  const std::scoped_lock lock(mutex_);
  return {taken_.requests, taken_.bytes};
}

std::size_t admission::watchers() {
  const std::scoped_lock lock(mutex_);
  return taken_.watchers;
}

void admission::close() {
  closing_.request_stop();
  std::unique_lock lock(mutex_);
  changed_.notify_all();
  changed_.wait(lock, [&] { return permits_ == 0; });
}

} // namespace memactor::detail
