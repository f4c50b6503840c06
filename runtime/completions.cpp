#include "runtime/completions.hpp"

#include "core/base/failure.hpp"

namespace memactor::detail {

completion_queue::ticket completion_queue::expect(deadline until,
                                                  std::function<void()> on_timeout) {
  const std::scoped_lock lock(state_->mutex);
  while (!state_->stopping && threads_.size() < state_->threads) {
    threads_.emplace_back([state = state_] { serve(*state); });
  }
  const ticket issued{until, ++state_->issued};
  state_->waiting.emplace(issued, std::move(on_timeout));
  if (until < state_->wakes_at || state_->threads > 1) {
    state_->changed.notify_one();
  }
  return issued;
}

void completion_queue::settle(const ticket& which, std::function<void()> answer) {
  const std::scoped_lock lock(state_->mutex);
  if (auto timeout = state_->waiting.extract(which)) {
    // What a completion holds is released on its own thread too: it may be the last handle.
    state_->ready.emplace_back(
        [unused = std::move(timeout.mapped()), answer = std::move(answer)] { answer(); });
    state_->changed.notify_one();
  }
}

void completion_queue::stop() {
  std::unique_lock lock(state_->mutex);
  state_->stopping = true;
  state_->changed.notify_all();
  auto threads = std::exchange(threads_, {});
  lock.unlock();
  for (auto& thread : threads) {
    if (thread.get_id() == std::this_thread::get_id()) {
      thread.detach();
    } else {
      thread.join();
    }
  }
}

void completion_queue::run(const shared_state& state, std::function<void()> work) {
  constexpr std::chrono::milliseconds long_for_a_completion(500);
  const auto began = deadline::clock::now();
  const bool has_returned = attempt(work).ok();
  const auto taken = std::chrono::floor<std::chrono::milliseconds>(deadline::clock::now() - began);
  if (!state.on_fault) {
    return;
  }
  if (!has_returned) {
    // The exception's own words may hold content.
    state.on_fault({error_code::internal, "a callback threw an exception"});
  } else if (taken >= long_for_a_completion) {
    state.on_fault(
        {error_code::timeout, fmt::format("a callback held its thread for {} ms", taken.count())});
  }
}

void completion_queue::serve(shared_state& state) {
  std::unique_lock lock(state.mutex);
  for (;;) {
    const auto next = state.waiting.empty() ? deadline::max() : state.waiting.begin()->first.first;
    if (next <= deadline::clock::now()) {
      state.ready.push_back(std::move(state.waiting.extract(state.waiting.begin()).mapped()));
    }
    if (state.ready.empty() && state.stopping) {
      return;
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
    run(state, std::exchange(work, nullptr));
    lock.lock();
  }
}

} // namespace memactor::detail
