#include "runtime/admission.hpp"

#include "core/base/failure.hpp"

namespace memactor::detail {

permit admission::admit(std::size_t bytes, deadline until) {
  std::unique_lock lock(mutex_);
  const bool room = changed_.wait_until(lock, until, [&] {
    return closed_ || requests_ == 0 || (requests_ < max_requests_ && bytes_ + bytes <= max_bytes_);
  });
  if (closed_) {
    fail(error_code::unavailable, "the runtime is closed");
  }
  if (!room) {
    fail(error_code::overloaded, "{} requests holding {} bytes are pending; try again later",
         requests_, bytes_);
  }
  return issue(1, bytes);
}

permit admission::admit_background() {
  const std::scoped_lock lock(mutex_);
  return closed_ ? nullptr : issue(0, 0);
}

permit admission::issue(std::size_t requests, std::size_t bytes) {
  ++permits_;
  requests_ += requests;
  bytes_ += bytes;
  const auto self = shared_from_this();
  auto* share = new std::shared_ptr<void>(this, [self, requests, bytes](void*) {
    const std::scoped_lock lock(self->mutex_);
    self->requests_ -= requests;
    self->bytes_ -= bytes;
    self->changed_.notify_all();
  });
  return {share, [self](std::shared_ptr<void>* held) {
            delete held;
            const std::scoped_lock lock(self->mutex_);
            --self->permits_;
            self->changed_.notify_all();
          }};
}

std::pair<std::size_t, std::size_t> admission::pending() {
  const std::scoped_lock lock(mutex_);
  return {requests_, bytes_};
}

void admission::close() {
  std::unique_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return permits_ == 0; });
}

bool admission::closed() {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

} // namespace memactor::detail
