#pragma once

// Just enough coroutine support to write an operation as the steps it takes through the actors.
// GCC 12 can destroy a temporary twice if it is made with braces inside a `co_await` expression, so
// give such values a name first, and let lambdas there capture by reference only.

#include "messages/orders.hpp"

#include <coroutine>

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

/// Waits for an actor's answer, and throws if that is an error. The coroutine goes on inside that
/// actor, so what it does before its next step must be brief.
template <class T>
class [[nodiscard]] step {
public:
  explicit step(std::function<void(reply_to<T>)> start) : start_(std::move(start)) {}

  bool await_ready() const { return false; }
  void await_suspend(std::coroutine_handle<> waiter) {
    // The answer may come, and end this object's life, before `start` returns.
    const auto start = std::move(start_);
    start(reply_to<T>([this, waiter](result<T> outcome) {
      outcome_ = std::move(outcome);
      waiter.resume();
    }));
  }
  T await_resume() { return unwrap(std::move(outcome_)); }

private:
  std::function<void(reply_to<T>)> start_;
  result<T> outcome_;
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
