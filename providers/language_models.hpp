#pragma once

#include "providers/endpoint.hpp"

#include <list>

namespace memactor::detail {

/// The callback, the summariser and its fallbacks, tried in that order. Thread-safe; calls block.
class language_models {
public:
  /// Fails on a model's name or address that cannot work.
  explicit language_models(const config& settings);

  bool configured() const { return !choices_.empty(); }
  bool available() const;

  /// The reply's text, or an empty one if it was cut short. Fails with `unavailable`.
  std::string complete(const model_prompt& prompt, const cancellation& cancelled);

private:
  struct choice {
    choice(std::string named, std::optional<endpoint> reached_at, const models_config& settings)
        : name(std::move(named)), remote(std::move(reached_at)), breaker(settings) {}
    std::string name;
    /// Absent for the callback.
    std::optional<endpoint> remote;
    circuit_breaker breaker;
  };

  const config& settings_;
  std::list<choice> choices_;
};

} // namespace memactor::detail
