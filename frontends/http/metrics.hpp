#pragma once

#include <memactor/service.hpp>

#include <array>
#include <map>
#include <mutex>

namespace memactor::frontend {

/// Counts a server's calls and events for Prometheus. No label holds a user's text. Thread-safe.
class server_metrics {
public:
  /// `outcome` is `ok` or an error's code. `way` is `http`, `mcp` or `link`.
  void count_call(std::string_view way, std::string_view op, std::string_view outcome,
                  double seconds);
  /// Adds one to the counter `memactor_FAMILY_total` with this `kind`.
  void count_event(std::string_view family, std::string_view kind);

  std::string exposition() const;

private:
  static constexpr std::array bucket_seconds{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                             0.05,   0.1,   0.25,   1.0,   5.0,  30.0};
  using counters = std::map<std::string, std::uint64_t>;
  struct tally {
    counters outcomes;
    std::array<std::uint64_t, bucket_seconds.size()> within{};
    std::uint64_t calls = 0;
    double seconds = 0;
  };
  using tallies = std::map<std::string, tally>;

  static std::string exposition_of(const tallies& ops, std::string_view name,
                                   std::string_view help);

  mutable std::mutex mutex_;
  tallies over_http_;
  tallies over_links_;
  std::map<std::string, counters> events_;
};

/// One gauge for each of the object's numbers.
std::string gauges_of(const boost::json::object& numbers);

} // namespace memactor::frontend
