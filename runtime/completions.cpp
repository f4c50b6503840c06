#include "runtime/completions.hpp"

#include "core/base/failure.hpp"

namespace memactor::detail {

completion_thread::ticket completion_thread::expect(deadline until,
                                                    std::function<void()> on_timeout) {
  const std::scoped_lock lock(state_->mutex);
  if (!thread_.joinable()) {
    thread_ = std::thread([state = state_] { serve(*state); });
  }
  const ticket issued{until, ++state_->issued};
  state_->waiting.emplace(issued, std::move(on_timeout));
  if (until < state_->wakes_at) {
    state_->changed.notify_one();
  }
  return issued;
}

void completion_thread::settle(const ticket& which, std::function<void()> answer) {
  const std::scoped_lock lock(state_->mutex);
  if (auto timeout = state_->waiting.extract(which)) {
    // What a completion holds is released on its own thread too: it may be the last handle.
    state_->ready.emplace_back(
        [unused = std::move(timeout.mapped()), answer = std::move(answer)] { answer(); });
    state_->changed.notify_one();
  }
}

void completion_thread::stop() {
  std::unique_lock lock(state_->mutex);
  state_->stopping = true;
  state_->changed.notify_one();
  auto thread = std::move(thread_);
  lock.unlock();
  if (thread.get_id() == std::this_thread::get_id()) {
    thread.detach();
  } else if (thread.joinable()) {
    thread.join();
  }
}

void completion_thread::serve(shared_state& state) {
  std::unique_lock lock(state.mutex);
  while (!state.ready.empty() || !state.stopping) {
    const auto next = state.waiting.empty() ? deadline::max() : state.waiting.begin()->first.first;
    if (next <= deadline::clock::now()) {
      state.ready.push_back(std::move(state.waiting.extract(state.waiting.begin()).mapped()));
    }
    if (state.ready.empty()) {
      state.wakes_at = std::min(next, deadline::clock::now() + std::chrono::hours(1));
      state.changed.wait_until(lock, deadline(state.wakes_at));
      state.wakes_at = deadline::min();
      continue;
    }
    auto work = std::move(state.ready.front());
    state.ready.pop_front();
    lock.unlock();
    // There is nobody to tell that a completion threw.
    static_cast<void>(attempt([&] { std::exchange(work, nullptr)(); }));
    lock.lock();
  }
}

} // namespace memactor::detail
