#include "persistence/sqlite/write_lock.hpp"

#include "core/base/failure.hpp"

#include <fcntl.h>

#include <thread>

namespace memactor::detail {
namespace {

// A waiter holds the turnstile until it has the lock, so the holder cannot take it again first.
constexpr int turnstile_byte = 0;
constexpr int lock_byte = 1;

} // namespace

write_lock::write_lock(const std::string& store_path)
    : store_path_(store_path), file_(store_path + "-lock", O_RDWR | O_CREAT) {}

std::shared_ptr<void> write_lock::acquire(deadline until) {
  const std::scoped_lock guard(mutex_);
  if (holders_ == 0) {
    wait_for(turnstile_byte, until);
    try {
      wait_for(lock_byte, until);
    } catch (...) {
      set(turnstile_byte, F_UNLCK);
      throw;
    }
    set(turnstile_byte, F_UNLCK);
  }
  ++holders_;
  return {this, [self = shared_from_this()](void*) { self->release(); }};
}

void write_lock::wait_for(int byte, deadline until) {
  using std::chrono::microseconds;
  // The kernel has no wait with a deadline for file locks.
  for (microseconds pause(20); !set(byte, F_WRLCK);
       pause = std::min(pause * 2, microseconds(1000))) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR) {
      file_failure("lock", store_path_);
    }
    if (deadline::clock::now() >= until) {
      fail(error_code::unavailable, "another process kept '{}' locked until the deadline",
           store_path_);
    }
    std::this_thread::sleep_for(pause);
  }
}

bool write_lock::set(int byte, short type) {
  struct flock range{};
  range.l_type = type;
  range.l_start = byte;
  range.l_len = 1;
  return ::fcntl(file_.descriptor(), F_OFD_SETLK, &range) == 0;
}

void write_lock::release() {
  const std::scoped_lock guard(mutex_);
  if (--holders_ == 0) {
    set(lock_byte, F_UNLCK);
  }
}

} // namespace memactor::detail
