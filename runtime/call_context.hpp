#pragma once

#include "actors/support/messenger.hpp"
#include "runtime/admission.hpp"

#include <memactor/operations.hpp>

namespace memactor::detail {

class cluster_member;

/// One call's way to the actors. An operation gets at a bank only through its ledger, which checks
/// that the caller has the operation's role.
class call_context : public messenger {
public:
  call_context(services& shared, admission& gate, caller_role role, caller from);

  const config& settings() const { return shared().settings; }
  admission& gate() const { return gate_; }

  /// With the `read` role.
  task<std::vector<bank_snapshot>> view_all(std::vector<std::string> banks) const;

  /// Whether `report_read` would do anything.
  bool reports_reads() const;
  /// Traces what a read returned, and logs it if the call names a cycle or all reads are logged.
  task<nothing> report_read(const bank_snapshot& snapshot, std::vector<std::string> ids,
                            std::vector<double> scores = std::vector<double>()) const;

  /// The same, for an event that says more.
  task<nothing> report_retrieval(const bank_snapshot& snapshot, trace_event retrieval) const;

  /// When a wait of so long, from the call's start, has to end.
  deadline end_of_wait(std::uint64_t wait_ms) const;
  /// A view with news after `seen`, or any view once `until` has come.
  pending<bank_snapshot> await_news(const bank_snapshot& seen, agent_role needs,
                                    deadline until) const;

  /// Fails with `denied` if the caller is an agent.
  void require_owner() const;

  trace_event event(trace_type type, const std::string& bank) const;

  /// Null unless this runtime is a node of a cluster.
  const cluster_member* node = nullptr;

private:
  admission& gate_;
};

} // namespace memactor::detail
