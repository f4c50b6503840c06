#pragma once

#include "tests/support/test.hpp"

#include <cstdio>

/// The real `memactor` program, running with pipes on its standard streams. Its errors go to the
/// same pipe as its output.
class process {
public:
  explicit process(const strings& arguments, const strings& environment = {});
  process(const process&) = delete;
  ~process();

  void send(std::string_view text);
  /// Empty at the end of its output.
  std::string read_line();
  json::value ask(const json::value& request);
  void signal(int number) const;

  struct ending {
    int status;
    std::string output;
  };
  /// Closes its input, and waits for it.
  ending finish();

private:
  int id_ = 0;
  std::FILE* input_ = nullptr;
  std::FILE* output_ = nullptr;
};

inline process::ending run(const strings& arguments, std::string_view input = "",
                           const strings& environment = {}) {
  process program(arguments, environment);
  program.send(input);
  return program.finish();
}
