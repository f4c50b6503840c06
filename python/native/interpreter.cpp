#include "python/native/interpreter.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <atomic>

namespace memactor::python {
namespace {

std::atomic<bool> callbacks_stopped = false;
std::atomic<int> callbacks_running = 0;
thread_local int callbacks_on_this_thread = 0;

/// Before Python 3.14, a thread that wants the GIL of a finished interpreter is ended by unwinding
/// its stack, which aborts the process in C++ frames. It sleeps here until the exit instead.
template <class Step>
auto or_sleep_forever(Step step) {
  try {
    return step();
  } catch (const abi::__forced_unwind&) {
    for (;;) {
      pause();
    }
  }
}

} // namespace

outside_python::~outside_python() {
  or_sleep_forever([this] { PyEval_RestoreThread(state_); });
}

inside_python::inside_python() {
  ++callbacks_running;
  if (!callbacks_stopped) {
    state_ = or_sleep_forever([] { return PyGILState_Ensure(); });
    ++callbacks_on_this_thread;
  }
}

inside_python::~inside_python() {
  if (state_) {
    or_sleep_forever([state = *state_] { PyGILState_Release(state); });
    --callbacks_on_this_thread;
  }
  --callbacks_running;
}

void stop_callbacks(double seconds) {
  using clock = std::chrono::steady_clock;
  const auto deadline = clock::now() + std::chrono::duration<double>(seconds);
  callbacks_stopped = true;
  const outside_python released;
  while (callbacks_running > 0 && clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

nb::object call_python(nb::handle function, nb::handle argument) {
  return nb::steal(
      or_sleep_forever([&] { return PyObject_CallOneArg(function.ptr(), argument.ptr()); }));
}

nb::object exception_for(const error& problem) {
  const auto text = [](std::string_view bytes) {
    return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
  };
  const nb::object classes = nb::module_::import_("memactor._errors").attr("BY_CODE");
  const nb::object type = classes[text(to_string(problem.code))];
  nb::object exception = type(text(problem.message));
  if (problem.field) {
    exception.attr("field") = text(*problem.field);
  }
  return exception;
}

void raise(const error& problem) {
  const auto exception = exception_for(problem);
  PyErr_SetObject(exception.type().ptr(), exception.ptr());
  throw nb::python_error();
}

void heed_signals() {
  if (PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

void wind_up(std::function<void()> work, std::optional<double> seconds) {
  const auto done = in_background(std::move(work));
  if (callbacks_on_this_thread == 0) {
    wait_for(done, seconds);
  }
}

} // namespace memactor::python
