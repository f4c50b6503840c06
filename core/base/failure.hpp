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

/// A request's field, by its path. As an argument of `fail` it is written in quotes, and joins the
/// error's fields.
struct field_name {
  std::string path;
};

inline void note_field(error& problem, const field_name& named) {
  if (problem.field) {
    problem.other_fields.push_back(named.path);
  } else {
    problem.field = named.path;
  }
}
template <class Other>
void note_field(error&, const Other&) {}

template <class... Args>
[[noreturn]] void fail(error_code code, fmt::format_string<Args...> format, Args&&... args) {
  error problem{code};
  (note_field(problem, args), ...);
  problem.message = fmt::format(format, std::forward<Args>(args)...);
  throw failure(std::move(problem));
}

template <class... Args>
[[noreturn]] void invalid(fmt::format_string<Args...> format, Args&&... args) {
  fail(error_code::invalid_argument, format, std::forward<Args>(args)...);
}

inline error runtime_closed() { return {error_code::unavailable, "the runtime is closed"}; }
inline error call_cancelled() { return {error_code::cancelled, "the call was cancelled"}; }

/// Whether the same call may succeed later.
inline bool may_pass(error_code code) {
  return code == error_code::unavailable || code == error_code::timeout ||
         code == error_code::overloaded;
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

template <>
struct fmt::formatter<memactor::detail::field_name> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(const memactor::detail::field_name& named, format_context& context) {
    return fmt::format_to(context.out(), "'{}'", named.path);
  }
};
