#pragma once

#include "actors/edge.hpp"
#include "providers/span_exporter.hpp"

namespace memactor::detail {

class cluster_node;

/// Owns a runtime's actor system, and the order in which it starts and stops.
class engine final : public backend {
public:
  /// `store` stands in for the one that the settings name, if it is given.
  static runtime start(config settings, std::shared_ptr<log_store> store = nullptr);

  engine(config settings, std::shared_ptr<log_store> store);
  ~engine() override;

  const config& settings() const override { return env.settings; }
  subscription subscribe(trace_callback callback, trace_filter filter) override {
    return env.trace->subscribe(std::move(callback), std::move(filter));
  }
  void close() override;

  environment env;

private:
  admission& gate() override { return *env.gate; }
  void refused(const edge_call& call, error_code code) override;
  error overdue() override { return env.store->outage().value_or(timed_out()); }
  void serve(edge_call call, admitted pass, answer done) override;
  detached_task perform(edge_call call, admitted pass, answer done);
  void export_span(const edge_call& call, const result<parcel>& outcome, timestamp began);

  class running_actors;
  std::mutex closing_;
  std::unique_ptr<running_actors> actors_;
  std::unique_ptr<cluster_node> node_;
  subscription trace_file_;
  std::unique_ptr<span_exporter> spans_;
  subscription background_spans_;
};

} // namespace memactor::detail
