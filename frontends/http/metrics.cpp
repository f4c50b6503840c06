#include "frontends/http/metrics.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {

void server_metrics::count_call(std::string_view way, std::string_view op, std::string_view outcome,
                                double seconds) {
  count_event("calls", way);
  const std::scoped_lock lock(mutex_);
  auto& counted = (way == "link" ? over_links_ : over_http_)[std::string(op)];
  ++counted.outcomes[std::string(outcome)];
  ++counted.calls;
  counted.seconds += seconds;
  for (std::size_t i = 0; i < bucket_seconds.size(); ++i) {
    counted.within[i] += seconds <= bucket_seconds[i] ? 1 : 0;
  }
}

void server_metrics::count_event(std::string_view family, std::string_view kind) {
  const std::scoped_lock lock(mutex_);
  ++events_[std::string(family)][std::string(kind)];
}

std::string server_metrics::exposition_of(const tallies& ops, std::string_view name,
                                          std::string_view help) {
  auto calls = fmt::format("# HELP {0}s_total {1}\n# TYPE {0}s_total counter\n", name, help);
  auto times = fmt::format(
      "# HELP {0}_seconds The time taken to answer.\n# TYPE {0}_seconds histogram\n", name);
  for (const auto& [op, counted] : ops) {
    for (const auto& [outcome, count] : counted.outcomes) {
      calls += fmt::format("{}s_total{{op=\"{}\",code=\"{}\"}} {}\n", name, op, outcome, count);
    }
    for (std::size_t i = 0; i < bucket_seconds.size(); ++i) {
      times += fmt::format("{}_seconds_bucket{{op=\"{}\",le=\"{}\"}} {}\n", name, op,
                           bucket_seconds[i], counted.within[i]);
    }
    times += fmt::format("{0}_seconds_bucket{{op=\"{1}\",le=\"+Inf\"}} {2}\n"
                         "{0}_seconds_count{{op=\"{1}\"}} {2}\n"
                         "{0}_seconds_sum{{op=\"{1}\"}} {3}\n",
                         name, op, counted.calls, counted.seconds);
  }
  return calls + times;
}

std::string server_metrics::exposition() const {
  const std::scoped_lock lock(mutex_);
  auto text = exposition_of(over_http_, "memactor_request", "Calls answered over HTTP.");
  if (!over_links_.empty()) {
    text += exposition_of(over_links_, "memactor_link_request",
                          "Calls answered over a cluster's links.");
  }
  for (const auto& [family, kinds] : events_) {
    text += fmt::format("# TYPE memactor_{}_total counter\n", family);
    for (const auto& [kind, count] : kinds) {
      text += fmt::format("memactor_{}_total{{kind=\"{}\"}} {}\n", family, kind, count);
    }
  }
  return text;
}

std::string gauges_of(const boost::json::object& numbers) {
  std::string text;
  for (const auto& each : numbers) {
    if (each.value().is_number()) {
      text += fmt::format("# TYPE memactor_{0} gauge\nmemactor_{0} {1}\n",
                          std::string_view(each.key()), write_json(each.value()));
    }
  }
  return text;
}

} // namespace memactor::frontend
