#pragma once

#include "actors/support/services.hpp"
#include "actors/support/task.hpp"
#include "messages/common.hpp"
#include "providers/span_exporter.hpp"
#include "runtime/cluster_member.hpp"

namespace memactor::detail {

/// The backend that runs operations on this process's actors. What derives from it starts and stops
/// them.
class dispatcher : public backend {
public:
  dispatcher(config settings, std::shared_ptr<log_store> store)
      : backend(settings.limits), shared(std::move(settings), std::move(store)) {
    callbacks.on_fault([trace = shared.trace](const error& fault) {
      trace->publish({.type = trace_type::rejection,
                      .time = system_now(),
                      .op = "callback",
                      .code = fault.code,
                      .reason = fault.message});
    });
  }

  const config& settings() const override { return shared.settings; }
  subscription subscribe(trace_callback callback, trace_filter filter) override {
    return shared.trace->subscribe(std::move(callback), std::move(filter));
  }

  std::optional<error> reload() override {
    return node ? node->reload_certificates() : std::nullopt;
  }

  services shared;

protected:
  /// Each is null unless the settings ask for it.
  std::unique_ptr<cluster_member> node;
  std::unique_ptr<span_exporter> spans;

private:
  caller caller_of(const operation_call& call);
  void refused(const operation_call& call, const error& cause) override;
  void report_refusal(const caller& from, const std::optional<std::string>& bank,
                      const error& cause);
  error overdue() override { return shared.store->outage().value_or(timed_out()); }
  void serve(operation_call call, admitted pass, answer done) override;
  detached_task perform(operation_call call, admitted pass, answer done);
  void export_span(const operation_call& call, const boost::json::value& request,
                   const result<untyped>& outcome, timestamp began);

  std::atomic<std::uint64_t> calls_ = 0;
};

} // namespace memactor::detail
