#pragma once

#include <memactor/service.hpp>

#include <array>
#include <map>
#include <mutex>

namespace memactor::frontend {

/// Counts a server's calls for Prometheus. No label holds a user's text. Thread-safe.
class call_metrics {
public:
  /// Both names must be static. `outcome` is `ok` or an error's code.
  void count(std::string_view op, std::string_view outcome, double seconds);

  std::string exposition(const load_reply& load, std::size_t connections) const;

private:
  static constexpr std::array bucket_seconds{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                             0.05,   0.1,   0.25,   1.0,   5.0,  30.0};
  struct tally {
    std::map<std::string_view, std::uint64_t> outcomes;
    std::array<std::uint64_t, bucket_seconds.size()> within{};
    std::uint64_t calls = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, tally> ops_;
};

} // namespace memactor::frontend
