#pragma once

#include "actors/support/services.hpp"
#include "actors/support/task.hpp"
#include "providers/span_exporter.hpp"
#include "runtime/cluster_member.hpp"

namespace memactor::detail {

/// The backend that runs operations on this process's actors. What derives from it starts and stops
/// them.
class dispatcher : public backend {
public:
  dispatcher(config settings, std::shared_ptr<log_store> store)
      : backend(settings.limits), shared(std::move(settings), std::move(store)) {}

  const config& settings() const override { return shared.settings; }
  subscription subscribe(trace_callback callback, trace_filter filter) override {
    return shared.trace->subscribe(std::move(callback), std::move(filter));
  }

  services shared;

protected:
  /// Each is null unless the settings ask for it.
  std::unique_ptr<cluster_member> node;
  std::unique_ptr<span_exporter> spans;

private:
  void refused(const operation_call& call, error_code code) override;
  error overdue() override { return shared.store->outage().value_or(timed_out()); }
  void serve(operation_call call, admitted pass, answer done) override;
  detached_task perform(operation_call call, admitted pass, answer done);
  void export_span(const operation_call& call, const boost::json::value& request,
                   const result<untyped>& outcome, timestamp began);
};

} // namespace memactor::detail
