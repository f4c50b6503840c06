#pragma once

#include "core/summary/prompts.hpp"
#include "providers/endpoint.hpp"

#include <atomic>
#include <list>

namespace memactor::detail {

/// The callback, the summariser and its fallbacks, tried in that order. Thread-safe; calls block.
class language_models {
public:
  /// Fails on a model's name or address that cannot work.
  explicit language_models(const config& settings);

  bool configured() const { return !choices_.empty(); }
  bool available() const;
  /// Whether optional work, such as redoing a stopgap, has a fair chance.
  bool worth_retrying() const;
  /// Why the last calls failed, if every model's did.
  std::optional<std::string> trouble() const;

  /// Never empty: a model that gives nothing has failed. Fails with `too_large` if a model would
  /// take a shorter prompt, and otherwise with `unavailable`.
  model_answer complete(const model_prompt& prompt, const cancellation& cancelled);

  /// Asks each model that has not been called yet for one word.
  std::vector<model_health> check(deadline until, const cancellation& cancelled);

private:
  struct choice {
    choice(std::string named, std::optional<endpoint> reached_at, const config& settings)
        : name(std::move(named)), remote(std::move(reached_at)), breaker(settings) {}
    std::string name;
    /// Absent for the callback.
    std::optional<endpoint> remote;
    circuit_breaker breaker;
    /// The most estimated tokens that it is known to read whole.
    std::atomic<std::uint64_t> max_prompt_tokens = UINT64_MAX;
  };

  model_answer ask(choice& model, const model_prompt& prompt, deadline until,
                   const cancellation& cancelled);

  const config& settings_;
  std::list<choice> choices_;
};

} // namespace memactor::detail
