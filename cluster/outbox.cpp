#include "cluster/outbox.hpp"

namespace memactor::detail {

namespace {

constexpr std::size_t calls_of_a_busy_link = 4;
constexpr std::chrono::microseconds gathering_time(500);
constexpr std::size_t max_gathered_bytes = 64U << 10U;

} // namespace

std::vector<link_frame> unpack_frames(std::string_view packed) {
  std::vector<link_frame> frames;
  for (byte_reader in(packed); !in.done();) {
    auto& frame = frames.emplace_back();
    frame.call = in.number();
    frame.op = in.text();
    frame.text = in.text();
  }
  return frames;
}

void link_outbox::add(const link_frame& frame, std::size_t others) {
  std::unique_lock lock(mutex_);
  const bool is_first = waiting_.bytes().empty();
  waiting_.number(frame.call);
  waiting_.text(frame.op);
  waiting_.text(frame.text);
  const bool waits = others >= calls_of_a_busy_link && waiting_.bytes().size() < max_gathered_bytes;
  lock.unlock();
  const auto timers = waits ? timers_.lock() : nullptr;
  if (!timers) {
    flush();
  } else if (is_first) {
    timers->expect(deadline::clock::now() + gathering_time,
                   [self = shared_from_this()] { self->flush(); });
  }
}

void link_outbox::flush() {
  // Under the lock, so that a cancellation cannot overtake its call.
  const std::scoped_lock lock(mutex_);
  if (!waiting_.bytes().empty()) {
    send_(std::exchange(waiting_, {}).take());
  }
}

} // namespace memactor::detail
