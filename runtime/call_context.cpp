#include "runtime/call_context.hpp"
#include "trace/events.hpp"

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
  if (!reports_reads()) {
    co_return nothing{};
  }
  auto retrieval = event(trace_type::retrieval, snapshot.name);
  retrieval.ids = std::move(ids);
  retrieval.scores = std::move(scores);
  co_return co_await report_retrieval(snapshot, std::move(retrieval));
}

task<nothing> call_context::report_retrieval(const bank_snapshot& snapshot,
                                             trace_event retrieval) const {
  const auto head = snapshot.view->state->head();
  auto ids = retrieval.ids;
  retrieval.seq = head;
  shared().trace->publish(std::move(retrieval));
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
  auto made = event_of_call(from(), type, shared().now());
  made.bank = bank;
  return made;
}

deadline call_context::end_of_wait(std::uint64_t wait_ms) const {
  const auto began = from().began;
  // The last look at the bank needs some time of its own.
  const auto margin = std::min<deadline::duration>((until() - began) / 5, std::chrono::seconds(1));
  return std::min(began + std::chrono::milliseconds(wait_ms), until() - margin);
}

pending<bank_snapshot> call_context::await_news(const bank_snapshot& seen, agent_role needs,
                                                deadline until) const {
  const auto& state = *seen.view->state;
  return ask(
      view_request{from(), seen.name, needs, wait_for_news{{state.id, state.head()}, until}});
}

} // namespace memactor::detail
