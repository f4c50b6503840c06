#include "frontends/http/metrics.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {

void call_metrics::count(std::string_view op, std::string_view outcome, double seconds) {
  const std::scoped_lock lock(mutex_);
  auto& counted = ops_[op];
  ++counted.outcomes[outcome];
  ++counted.calls;
  counted.seconds += seconds;
  for (std::size_t i = 0; i < bucket_seconds.size(); ++i) {
    counted.within[i] += seconds <= bucket_seconds[i] ? 1 : 0;
  }
}

std::string call_metrics::exposition(const load_reply& load, std::size_t connections) const {
  std::string calls = "# HELP memactor_requests_total Calls answered over HTTP.\n"
                      "# TYPE memactor_requests_total counter\n";
  std::string times = "# HELP memactor_request_seconds The time taken to answer.\n"
                      "# TYPE memactor_request_seconds histogram\n";
  std::unique_lock lock(mutex_);
  for (const auto& [op, counted] : ops_) {
    for (const auto& [outcome, count] : counted.outcomes) {
      calls +=
          fmt::format("memactor_requests_total{{op=\"{}\",code=\"{}\"}} {}\n", op, outcome, count);
    }
    for (std::size_t i = 0; i < bucket_seconds.size(); ++i) {
      times += fmt::format("memactor_request_seconds_bucket{{op=\"{}\",le=\"{}\"}} {}\n", op,
                           bucket_seconds[i], counted.within[i]);
    }
    times += fmt::format("memactor_request_seconds_bucket{{op=\"{0}\",le=\"+Inf\"}} {1}\n"
                         "memactor_request_seconds_count{{op=\"{0}\"}} {1}\n"
                         "memactor_request_seconds_sum{{op=\"{0}\"}} {2}\n",
                         op, counted.calls, counted.seconds);
  }
  lock.unlock();
  auto gauges = to_json(load).as_object();
  gauges["connections"] = connections;
  for (const auto& each : gauges) {
    times += fmt::format("# TYPE memactor_{0} gauge\nmemactor_{0} {1}\n",
                         std::string_view(each.key()), write_json(each.value()));
  }
  return calls + times;
}

} // namespace memactor::frontend
