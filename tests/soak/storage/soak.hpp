#pragma once

#include "tests/support/test.hpp"

#include <sys/wait.h>
#include <unistd.h>

/// The number in the argument `name=NUMBER`, which follows `--` on the command line.
inline std::uint64_t argument(const std::string& name, std::uint64_t usual) {
  for (int i = 0; i < caf::test::engine::argc(); ++i) {
    if (const std::string given = caf::test::engine::argv()[i]; given.starts_with(name + '=')) {
      return std::stoull(given.substr(name.size() + 1));
    }
  }
  return usual;
}

/// Runs `work` in a copy of this process, which must not have opened a runtime yet.
inline pid_t in_child(const std::function<void()>& work) {
  const pid_t child = ::fork();
  CAF_REQUIRE(child >= 0);
  if (child == 0) {
    constexpr unsigned patience_seconds = 120;
    ::alarm(patience_seconds);
    work();
    std::_Exit(0);
  }
  return child;
}

/// Waits until it ends or is stopped.
inline int status_of(pid_t child) {
  int status = 0;
  ::waitpid(child, &status, WUNTRACED);
  return status;
}
