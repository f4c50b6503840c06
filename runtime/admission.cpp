#include "runtime/admission.hpp"

#include "core/base/failure.hpp"

namespace memactor::detail {

permit admission::admit(std::size_t bytes, deadline until) {
  std::unique_lock lock(mutex_);
  const bool room = changed_.wait_until(lock, until, [&] {
    return closed() || taken_.requests == 0 ||
           (taken_.requests < max_requests_ && taken_.bytes + bytes <= max_bytes_);
  });
  if (closed()) {
    throw failure(runtime_closed());
  }
  if (!room) {
    fail(error_code::overloaded, "{} requests holding {} bytes are pending; try again later",
         taken_.requests, taken_.bytes);
  }
  return issue({.requests = 1, .bytes = bytes});
}

permit admission::admit_watcher(std::size_t bytes) {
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
  return issue({.watchers = 1});
}

permit admission::admit_background() {
  const std::scoped_lock lock(mutex_);
  return closed() ? nullptr : issue({});
}

permit admission::issue(share taken) {
  ++permits_;
  taken_.requests += taken.requests;
  taken_.watchers += taken.watchers;
  taken_.bytes += taken.bytes;
  const auto self = shared_from_this();
  auto* held = new std::shared_ptr<void>(this, [self, taken](void*) {
    std::unique_lock lock(self->mutex_);
    self->taken_.requests -= taken.requests;
    self->taken_.watchers -= taken.watchers;
    self->taken_.bytes -= taken.bytes;
    self->changed_.notify_all();
    lock.unlock();
    if (self->on_room_) {
      self->on_room_();
    }
  });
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
