#pragma once

#include <memactor/item.hpp>

#include <algorithm>
#include <cmath>

namespace memactor::detail {

/// Deadlines follow the steady clock, whatever clock the configuration gives for items.
using deadline = std::chrono::steady_clock::time_point;

inline deadline after_seconds(double seconds) {
  return deadline::clock::now() + std::chrono::duration_cast<deadline::duration>(
                                      std::chrono::duration<double>(std::min(seconds, 1e7)));
}

inline deadline after_milliseconds(std::uint64_t count) {
  return after_seconds(static_cast<double>(count) / 1000);
}

inline constexpr timestamp never = timestamp::max();

inline timestamp system_now() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

inline std::int64_t to_micros(timestamp time) { return time.time_since_epoch().count(); }
inline timestamp from_micros(std::int64_t count) {
  return timestamp(std::chrono::microseconds(count));
}

/// Whether RFC 3339 can write it: the years 1 to 9999.
bool is_writable(timestamp time);

/// Fails on a time that is not writable.
timestamp from_unix_seconds(double seconds);

/// 0 for a time in the future.
inline double age_seconds(timestamp time, timestamp now) {
  return std::max(0.0, std::chrono::duration<double>(now - time).count());
}

/// 1 at age 0, halved by each half-life.
inline double decay(timestamp time, timestamp now, double half_life_seconds) {
  return std::exp2(-age_seconds(time, now) / half_life_seconds);
}

} // namespace memactor::detail
