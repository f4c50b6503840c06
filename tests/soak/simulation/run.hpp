#pragma once

#include "tests/soak/simulation/faulty_store.hpp"

namespace simulation {

struct verdict {
  std::vector<std::string> breaches;
  /// Of every reply and trace event, in order. Equal runs have equal ones.
  std::uint64_t fingerprint = 0;
};

struct run_options {
  /// An empty folder, for the store.
  std::string folder;
  planted_bug bug = planted_bug::none;
  bool prints_calls = false;
};

/// Two nodes on one store serve a seed's calls through its faults. Call it on a new thread, which
/// has no random bytes left over.
verdict run_seed(std::uint64_t seed, const run_options& options, tally& counts);

/// The same for a planner, workers and watchers, which check invariant 12.
verdict run_team(std::uint64_t seed, const run_options& options, tally& counts);

} // namespace simulation
