#include "tests/soak/simulation/world.hpp"

#include <algorithm>
#include <atomic>
#include <ctime>

namespace simulation {
namespace {

constexpr std::int64_t second = 1'000'000'000;
/// So far ahead of the kernel's clock that a timed wait ends only when it is signalled.
constexpr std::int64_t steady_start = 1'000'000'000 * second;
constexpr std::int64_t wall_start = 1'800'000'000 * second;

std::atomic<std::int64_t> steady_now = steady_start;
std::atomic<std::int64_t> wall_now = wall_start;
std::mt19937_64 byte_source;

} // namespace

void reset_world(std::uint64_t seed) {
  steady_now = steady_start;
  wall_now = wall_start;
  byte_source.seed(~seed);
}

void pass_time(std::chrono::milliseconds span) {
  steady_now += std::chrono::nanoseconds(span).count();
  wall_now += std::chrono::nanoseconds(span).count();
}

void jump_wall_clock(std::chrono::seconds span) { wall_now += span.count() * second; }

} // namespace simulation

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  using namespace simulation;
  const std::int64_t now = clock == CLOCK_REALTIME ? wall_now : steady_now;
  *time = {now / second, now % second};
  return 0;
}

extern "C" int RAND_bytes(unsigned char* bytes, int count) {
  std::generate_n(bytes, count, [] { return simulation::byte_source(); });
  return 1;
}
