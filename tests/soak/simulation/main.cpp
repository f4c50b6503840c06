// Deterministic simulation of the runtime's actors.
//
//   simulation COUNT [FIRST]    runs that many seeds, then shows that it catches planted bugs
//   simulation find NUMBER NAME succeeds once the bug of that name breaches that invariant
//   simulation replay SEED      prints one seed's calls, replies and trace events

#include "tests/soak/simulation/run.hpp"

#include <unistd.h>

#include <filesystem>
#include <future>

namespace simulation {
namespace {

constexpr std::uint64_t seeds_per_replay = 50;
constexpr std::uint64_t seeds_per_bug = 10'000;

verdict run_in_new_folder(std::uint64_t seed, run_options options, tally& counts) {
  namespace fs = std::filesystem;
  // A disk would add nothing but time.
  const fs::path root = ::access("/dev/shm", W_OK) == 0 ? "/dev/shm" : fs::temp_directory_path();
  options.folder = root / fmt::format("memactor-simulation-{}", ::getpid());
  fs::remove_all(options.folder);
  fs::create_directory(options.folder);
  auto outcome = std::async(std::launch::async, run_seed, seed, options, std::ref(counts)).get();
  fs::remove_all(options.folder);
  return outcome;
}

bool passes(std::uint64_t seed, const verdict& outcome) {
  if (!outcome.breaches.empty()) {
    fmt::print("seed {}: {}\n", seed, outcome.breaches.front());
  }
  return outcome.breaches.empty();
}

bool seeds_pass(std::uint64_t first, std::uint64_t count) {
  tally counts;
  std::uint64_t failed = 0;
  for (auto seed = first; seed < first + count; ++seed) {
    auto outcome = run_in_new_folder(seed, {}, counts);
    if (tally again; seed % seeds_per_replay == 1) {
      ++counts["replays"];
      if (run_in_new_folder(seed, {}, again).fingerprint != outcome.fingerprint) {
        outcome.breaches.emplace_back("its replay took another course");
      }
    }
    failed += passes(seed, outcome) ? 0 : 1;
  }
  for (const auto& [what, times] : counts) {
    fmt::print("{:>12}  {}\n", times, what);
  }
  fmt::print("{} of {} seeds failed\n", failed, count);
  return failed == 0;
}

bool is_caught(planted_bug bug, std::string_view name, int invariant) {
  tally counts;
  for (std::uint64_t seed = 1; seed <= seeds_per_bug; ++seed) {
    for (const auto& breach :
         run_in_new_folder(seed, {.folder = "", .bug = bug}, counts).breaches) {
      if (breach.starts_with(fmt::format("invariant {}:", invariant))) {
        fmt::print("planted {}: caught by seed {}, {}\n", name, seed, breach);
        return true;
      }
    }
  }
  fmt::print("planted {}: NOT caught\n", name);
  return false;
}

int simulate(const std::vector<std::string>& words) {
  if (tally counts; words.at(0) == "replay") {
    const auto seed = std::stoull(words.at(1));
    return passes(seed, run_in_new_folder(seed, {.folder = "", .prints_calls = true}, counts)) ? 0
                                                                                               : 1;
  }
  if (words[0] == "find") {
    return is_caught(planted_bug::none, words.at(2), std::stoi(words.at(1))) ? 0 : 1;
  }
  const std::array outcomes{
      seeds_pass(words.size() > 1 ? std::stoull(words[1]) : 1, std::stoull(words[0])),
      is_caught(planted_bug::early_receipt, "a receipt for a commit that was lost", 1),
      is_caught(planted_bug::cached_head, "a head that misses other nodes' writes", 3),
      is_caught(planted_bug::skipped_purge, "a purge that leaves the write-ahead log", 5)};
  return std::ranges::count(outcomes, false) == 0 ? 0 : 1;
}

} // namespace
} // namespace simulation

int main(int count, char** words) {
  if (count < 2) {
    fmt::print(stderr, "usage: simulation COUNT [FIRST] | replay SEED | find NUMBER NAME\n");
    return 2;
  }
  return simulation::simulate({words + 1, words + count});
}
