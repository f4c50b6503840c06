#pragma once

// How threads enter and leave the interpreter, also while it shuts down.

#include <memactor/result.hpp>

#include <nanobind/nanobind.h>

#include <chrono>
#include <future>
#include <optional>

namespace memactor::python {

namespace nb = nanobind;

/// Releases the GIL for a scope.
class outside_python {
public:
  outside_python() : state_(PyEval_SaveThread()) {}
  outside_python(const outside_python&) = delete;
  outside_python& operator=(const outside_python&) = delete;
  ~outside_python();

private:
  PyThreadState* state_;
};

/// Takes the GIL for a scope, on any thread. It is false, and takes nothing, after
/// `stop_callbacks`.
class inside_python {
public:
  inside_python();
  inside_python(const inside_python&) = delete;
  inside_python& operator=(const inside_python&) = delete;
  ~inside_python();

  explicit operator bool() const { return state_.has_value(); }

private:
  std::optional<PyGILState_STATE> state_;
};

/// Called as the interpreter begins to shut down. It gives the callbacks that are running some time
/// to end, since one that is inside another C++ library may not survive the shutdown.
void stop_callbacks(double seconds);

/// Calls `function`. The result is null if it raised.
nb::object call_python(nb::handle function, nb::handle argument);

/// The exception that stands for `problem`.
nb::object exception_for(const error& problem);
[[noreturn]] void raise(const error& problem);

template <class T>
T value_or_raise(result<T> outcome) {
  if (!outcome) {
    raise(outcome.error());
  }
  return *std::move(outcome);
}

/// Runs the handlers of signals that have arrived, and throws what they raise.
void heed_signals();

/// Waits without the GIL, and lets Ctrl-C through. False if the time ran out.
template <class T>
bool wait_for(const std::future<T>& answer, std::optional<double> seconds = {}) {
  constexpr std::chrono::duration<double> slice(0.05);
  for (int slices = 0; !seconds || slices * slice.count() < *seconds; ++slices) {
    if (const outside_python released; answer.wait_for(slice) == std::future_status::ready) {
      return true;
    }
    heed_signals();
  }
  return false;
}

/// Runs `work` on a thread that nobody has to wait for.
template <class Work>
auto in_background(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto answer = task.get_future();
  std::thread(std::move(task)).detach();
  return answer;
}

/// Runs `work`, which stops threads, and waits for it. A callback does not wait, since its own
/// thread may be one of those.
void wind_up(std::function<void()> work, std::optional<double> seconds);

} // namespace memactor::python
