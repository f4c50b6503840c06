#pragma once

#include "actors/completions.hpp"
#include "actors/environment.hpp"

#include <memactor/runtime.hpp>

namespace memactor::detail {

/// Owns a runtime's actor system, and the order in which it starts and stops.
class engine {
public:
  /// `store` stands in for the one that the settings name, if it is given.
  static runtime start(config settings, std::shared_ptr<log_store> store = nullptr);

  engine(config settings, std::shared_ptr<log_store> store);
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  ~engine();

  void close();

  environment env;
  completion_thread completions;

private:
  class cast;
  std::mutex closing_;
  std::unique_ptr<cast> cast_;
  subscription trace_file_;
};

} // namespace memactor::detail
