#pragma once

#include "frontends/cli/terminal.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

inline constexpr std::size_t max_last_events = 100'000;

struct trace_options {
  /// Empty means all.
  std::vector<std::string> types;
  /// Stop at the store's end instead of waiting for more.
  bool once = false;
  /// 0 for all.
  std::size_t last = 0;
};

/// Prints commits until SIGINT or SIGTERM. Once the store has answered, it waits out any time in
/// which it does not, and goes on from the same place. Throws `failure`.
int run_trace(const runtime& memory, const boost::json::object& fields,
              const trace_options& options, output_style style);

} // namespace memactor::frontend
