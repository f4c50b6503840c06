#include "runtime/call_context.hpp"

namespace memactor::detail {
namespace {

agent_role bank_role_for(caller_role role) {
  switch (role) {
  case caller_role::none:
  case caller_role::read: return agent_role::read;
  case caller_role::write: return agent_role::write;
  default: return agent_role::admin;
  }
}

} // namespace

call_context::call_context(services& shared, admission& gate, caller_role role, caller from)
    : messenger(shared, nullptr, std::move(from), bank_role_for(role)), gate_(gate) {}

task<std::vector<bank_snapshot>> call_context::view_all(std::vector<std::string> banks) const {
  std::vector<bank_snapshot> snapshots;
  for (const auto& name : banks) {
    auto snapshot = co_await view(name, agent_role::read);
    snapshots.push_back(std::move(snapshot));
  }
  co_return snapshots;
}

bool call_context::reports_reads() const {
  return shared().trace->wants(trace_type::retrieval) || settings().audit.log_reads ||
         from().options.cycle;
}

task<nothing> call_context::report_read(const bank_snapshot& snapshot, std::vector<std::string> ids,
                                        std::vector<double> scores) const {
  const auto head = snapshot.view->state->head();
  if (shared().trace->wants(trace_type::retrieval)) {
    auto retrieval = event(trace_type::retrieval, snapshot.name);
    retrieval.seq = head;
    retrieval.ids = ids;
    retrieval.scores = std::move(scores);
    shared().trace->publish(std::move(retrieval));
  }
  // Logging a read must not bring a bank into being.
  if (head == 0 || snapshot.name == every_bank) {
    co_return nothing{};
  }
  auto reader = from();
  logged_read read{reader.options.agent, reader.op, std::move(ids)};
  if (reader.options.cycle) {
    reader.options.key.reset();
    write_request request{std::move(reader), snapshot.name, agent_role::read,
                          log_reads{{std::move(read)}}};
    co_await ask(std::move(request));
  } else if (settings().audit.log_reads) {
    shared().reads.add(snapshot.name, std::move(read));
  }
  co_return nothing{};
}

void call_context::require_owner() const {
  if (from().options.agent) {
    fail(error_code::denied, "only the store's owner may do this");
  }
}

trace_event call_context::event(trace_type type, const std::string& bank) const {
  auto by = from();
  return {.type = type,
          .time = shared().now(),
          .bank = bank,
          .agent = std::move(by.options.agent),
          .op = std::move(by.op)};
}

} // namespace memactor::detail
