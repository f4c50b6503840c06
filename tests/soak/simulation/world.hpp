#pragma once

// The simulation's program replaces the C library's clock and OpenSSL's random bytes, so that the
// seed alone decides what the runtime does.

#include <chrono>
#include <cstdint>
#include <random>

namespace simulation {

/// Starts the clocks and the random bytes anew.
void reset_world(std::uint64_t seed);
void pass_time(std::chrono::milliseconds span);
/// Moves the time of day alone, either way.
void jump_wall_clock(std::chrono::seconds span);

class dice {
public:
  explicit dice(std::uint64_t seed) : random_(seed) {}
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

private:
  std::mt19937_64 random_;
};

} // namespace simulation
