#pragma once

// Just enough coroutine support to write a piece of work as the requests that it makes.
//
// GCC 12 can destroy a temporary twice if it is made with braces inside a `co_await` expression. So
// give a message a name first, and move it into the call.

#include "core/base/failure.hpp"

#include <atomic>
#include <coroutine>
#include <optional>

namespace memactor::detail {

/// Starts when it is awaited, and gives its value or throws its exception there.
template <class T>
class [[nodiscard]] task {
public:
  struct promise_type {
    std::optional<T> value;
    std::exception_ptr problem;
    std::coroutine_handle<> waiter;

    task get_return_object() { return task(handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    void return_value(T returned) { value.emplace(std::move(returned)); }
    void unhandled_exception() { problem = std::current_exception(); }
    auto final_suspend() noexcept {
      struct resume_waiter : std::suspend_always {
        std::coroutine_handle<> await_suspend(handle done) noexcept {
          return done.promise().waiter;
        }
      };
      return resume_waiter{};
    }
  };
  using handle = std::coroutine_handle<promise_type>;

  task(task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~task() {
    if (handle_) {
      handle_.destroy();
    }
  }

  bool await_ready() const { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) {
    handle_.promise().waiter = waiter;
    return handle_;
  }
  T await_resume() {
    if (handle_.promise().problem) {
      std::rethrow_exception(handle_.promise().problem);
    }
    return std::move(handle_.promise().value).value();
  }

private:
  explicit task(handle started) : handle_(started) {}
  handle handle_;
};

/// Starts at once and frees itself. It has nobody to report to, so an exception ends it quietly.
struct detached_task {
  struct promise_type {
    detached_task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

/// A request that is sent when it is awaited. It gives the reply, or throws the error.
template <class T>
class [[nodiscard]] pending {
public:
  explicit pending(std::function<void(completion<T>)> send) : send_(std::move(send)) {}

  bool await_ready() const { return false; }
  bool await_suspend(std::coroutine_handle<> waiter) {
    send_([this, waiter](result<T> outcome) {
      outcome_ = std::move(outcome);
      if (arrive()) {
        waiter.resume();
      }
    });
    return !arrive();
  }
  T await_resume() { return unwrap(std::move(outcome_)); }

private:
  /// The reply may come before the sender has suspended. True for the later of the two, which goes
  /// on with the coroutine.
  bool arrive() { return std::atomic_ref(one_has_arrived_).exchange(true); }

  std::function<void(completion<T>)> send_;
  result<T> outcome_;
  bool one_has_arrived_ = false;
};

/// The value of an awaitable, or its error.
template <class T, template <class> class Awaitable>
task<result<T>> outcome_of(Awaitable<T> awaited) {
  try {
    co_return co_await awaited;
  } catch (...) {
    co_return current_error();
  }
}

} // namespace memactor::detail
