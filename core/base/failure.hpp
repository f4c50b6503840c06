#pragma once

#include <memactor/result.hpp>

#include <fmt/core.h>

#include <exception>

namespace memactor::detail {

/// Carries an expected error up to the edge, where it becomes a `result`. Any other exception is a
/// bug or a user's callback, and is reported as `internal`.
class failure : public std::exception {
public:
  explicit failure(error problem) : problem_(std::move(problem)) {}
  const char* what() const noexcept override { return problem_.message.c_str(); }
  const error& problem() const { return problem_; }

private:
  error problem_;
};

template <class... Args>
[[noreturn]] void fail(error_code code, fmt::format_string<Args...> format, Args&&... args) {
  throw failure(error{code, fmt::format(format, std::forward<Args>(args)...)});
}

template <class... Args>
[[noreturn]] void invalid(fmt::format_string<Args...> format, Args&&... args) {
  fail(error_code::invalid_argument, format, std::forward<Args>(args)...);
}

/// The exception in flight, as an error. Call it inside a `catch`.
error current_error();

template <class T>
T unwrap(result<T> outcome) {
  if (!outcome) {
    throw failure(outcome.error());
  }
  return *std::move(outcome);
}

/// The value of work that gives none.
using nothing = std::monostate;

template <class Work, class Given = std::invoke_result_t<Work&>>
using value_of = std::conditional_t<std::is_void_v<Given>, nothing, Given>;

template <class Work>
result<value_of<Work>> attempt(Work&& work) {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return nothing{};
    } else {
      return work();
    }
  } catch (...) {
    return current_error();
  }
}

} // namespace memactor::detail
