#pragma once

#include "runtime/dispatch.hpp"

namespace memactor::detail {

/// Owns a runtime's actor system, and the order in which it starts and stops.
class engine final : public dispatcher {
public:
  /// `store` stands in for the one that the settings name, if it is given.
  static runtime start(config settings, std::shared_ptr<log_store> store = nullptr);

  engine(config settings, std::shared_ptr<log_store> store);
  ~engine() override;

  void close() override;

private:
  class running_actors;

  /// Lets one thread at a time close it.
  std::mutex closing_;
  /// Null once it is closed.
  std::unique_ptr<running_actors> actors_;
  subscription trace_file_;
  subscription background_spans_;
};

} // namespace memactor::detail
