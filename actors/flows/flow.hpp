#pragma once

#include "actors/environment.hpp"
#include "actors/flows/task.hpp"

namespace memactor::detail {

/// One call's way through the actors. Every operation gets at a bank by `view` or `write`, where
/// the ledger checks the caller's rights.
class flow {
public:
  flow(environment& shared, std::string_view op, const call_options& call, deadline until,
       const digest& body)
      : env(shared), op_(op), call_(call), until_(until), body_(body) {}

  /// For the runtime's own work, with the owner's rights.
  static flow background(environment& shared, std::string_view op);

  step<bank_snapshot> view(const std::string& bank, agent_role needs = agent_role::read);

  /// A repeat of a keyed write gives the first commit, or fails with `conflict` if its body
  /// differs.
  task<commit> write(const std::string& bank, agent_role needs, decision decide);

  /// A write beside the call's own, with other options.
  step<commit> submit(const std::string& bank, const call_options& call, agent_role needs,
                      decision decide);

  /// Waits for the compressor.
  step<commit> compact(const std::string& bank, const std::string& session, std::uint64_t room,
                       context_policy policy);

  /// Runs `work`, which may wait on a model, where it holds up no read.
  template <class Work>
  auto consult(Work work) {
    return on(&switchboard::to_consultant, std::move(work));
  }

  /// Says that its write refers to no earlier record, so a sleeping bank need not wake for it.
  void ignore_past() { ignores_past_ = true; }

  /// After a wait for a model, so that its answer is not thrown away.
  void renew_deadline() { until_ = env.deadline_for(call_); }

  /// Runs `work` on a retriever.
  template <class Work>
  auto retrieve(Work work) {
    return on(&switchboard::to_retriever, std::move(work));
  }

  /// Runs `work` on the writer, between commits.
  template <class Work>
  auto maintain(Work work) {
    return on(&switchboard::to_writer, std::move(work));
  }

  /// Runs `work(reader)` on a retriever. Both references must hold until it is done.
  template <class Work>
  auto read(const bank_snapshot& snapshot, const item_filter& filter, Work work) {
    return retrieve([this, &snapshot, &filter, work] {
      return work(reader(snapshot, filter, env.settings, env.records));
    });
  }

  /// As `read`, for what a caller is shown. It starts over on a new snapshot if that is torn.
  template <class Work>
  task<std::invoke_result_t<Work, const reader&>> read_whole(bank_snapshot& snapshot,
                                                             const item_filter& filter, Work work) {
    for (;;) {
      auto outcome = co_await outcome_of(read(snapshot, filter, work));
      if (const bool torn = co_await renew_if_torn(snapshot); !torn) {
        co_return unwrap(std::move(outcome));
      }
    }
  }

  /// A forget that commits during a read destroys payloads that the read's view still lists, while
  /// others are cached, so the result would show a part of the forget. If a reader met such a
  /// record, this replaces the snapshot and gives true.
  task<bool> renew_if_torn(bank_snapshot& snapshot);

  /// Traces what a read returned, and logs it if the call names a cycle or all reads are logged.
  task<nothing> report_read(const bank_snapshot& snapshot, std::vector<std::string> ids,
                            std::vector<double> scores = std::vector<double>());

  /// Fails with `denied` if the caller is an agent.
  void require_owner() const;

  const call_options& call() const { return call_; }
  deadline until() const { return until_; }
  trace_event event(trace_type type, const std::string& bank) const;

  environment& env;

private:
  template <class Work>
  auto on(void (switchboard::*send)(chore), Work work) {
    using value = value_of<Work>;
    return step<value>([this, send, work](reply_to<value> reply) {
      const auto duty = std::make_shared<reply_to<value>>(std::move(reply));
      (env.actors->*send)({[duty, work] { (*duty)(attempt(work)); }});
    });
  }

  commit confirm_repeat(commit first) const;

  std::string_view op_;
  const call_options& call_;
  deadline until_;
  digest body_;
  bool background_ = false;
  bool ignores_past_ = false;
};

inline const item_filter no_filter{};

/// All of a session that the caller is cleared for, whatever the redaction settings say.
inline item_filter whole_session(const std::string& name) {
  return {.max_sensitivity = sensitivity_level::restricted, .session = name};
}

write_receipt receipt_of(const commit& done);

/// For a call that wrote nothing.
inline write_receipt head_receipt(const bank_state& state) {
  return {std::nullopt, state.head(), to_hex(state.hash)};
}

/// The items that a transaction added.
std::vector<std::string> ids_added(const commit& done);

} // namespace memactor::detail
