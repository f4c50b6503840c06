// Having a model keep facts current, on request and in the background.

#include "actors/flows/extraction.hpp"

#include "actors/flows/background.hpp"
#include "actors/flows/flows.hpp"
#include "core/lifecycle/extraction.hpp"
#include "core/read/facts.hpp"

namespace memactor::detail {
namespace {

const item_filter all_fact_versions{.include_superseded = true};

task<extract_facts_reply> extract_from(flow& context, const bank_snapshot& snapshot,
                                       const extraction_terms& terms) {
  auto& env = context.env;
  const auto proposal = co_await context.consult([&] {
    const reader bank(snapshot, all_fact_versions, env.settings, env.records);
    return propose_extraction(bank, terms, [&](const model_prompt& prompt) {
      return env.models.complete(prompt, env.closing());
    });
  });
  context.renew_deadline();
  const auto done =
      co_await context.write(snapshot.name, agent_role::write,
                             [&](transaction& writing) { accept_extraction(writing, proposal); });
  extract_facts_reply reply{{}, proposal.rejected, receipt_of(done)};
  for (auto seq = done.first; seq != 0 && seq <= done.last; ++seq) {
    if (const auto& added = done.state->at(seq); added.type == record_type::expire) {
      reply.retracted = cleared_ids(*done.state, done.rights, added.extra().refs);
    }
  }
  const auto after = co_await context.view(snapshot.name);
  reply.facts = co_await context.read(after, all_fact_versions, [&](const reader& bank) {
    return facts_with_ids(bank, ids_added(done));
  });
  co_return reply;
}

task<nothing> extract_unasked(environment& env, const std::string& bank, seq_t session,
                              seq_t last_turn) {
  auto context = flow::background(env, "extract_facts");
  const auto snapshot = co_await context.view(bank);
  // Nobody would see the failure, and each try is paid for.
  const extraction_terms terms{env.settings.models.facts_subject.value(), session, last_turn,
                               false};
  co_await extract_from(context, snapshot, terms);
  co_return nothing{};
}

/// The sessions with turns that have not been read, and none for a while.
std::vector<seq_t> idle_sessions(const reader& bank) {
  const auto& models = bank.settings().models;
  std::vector<seq_t> idle;
  bank.state().sessions.for_each([&](seq_t number, const session_state& session) {
    if (session.last_turn > extracted_through(bank, number, models.facts_subject.value()) &&
        age_seconds(bank.load_header(session.last_turn)->head.committed_at, bank.now()) >=
            models.facts_idle_seconds.value()) {
      idle.push_back(number);
    }
  });
  std::ranges::sort(idle);
  return idle;
}

task<nothing> extract_from_idle_sessions(environment& env, const std::string& bank) {
  auto context = flow::background(env, "extract_facts");
  const auto snapshot = co_await context.view(bank);
  const auto sessions = co_await context.read(snapshot, no_filter, idle_sessions);
  for (const auto session : sessions) {
    co_await keep_facts_current(env, bank, session, max_seq);
  }
  co_return nothing{};
}

} // namespace

task<nothing> keep_facts_current(environment& env, const std::string& bank, seq_t session,
                                 seq_t last_turn) {
  if (env.settings.models.facts_subject && env.models.worth_retrying() && !env.gate->closed()) {
    co_await outcome_of(extract_unasked(env, bank, session, last_turn));
  }
  co_return nothing{};
}

detached_task extract_from_closed(environment& env, [[maybe_unused]] permit allowed,
                                  std::string bank, seq_t session) {
  co_await keep_facts_current(env, bank, session, max_seq);
}

detached_task extract_from_idle(environment& env, [[maybe_unused]] permit allowed,
                                std::vector<std::string> banks) {
  for (const auto& bank : banks) {
    if (env.tends(bank)) {
      co_await outcome_of(extract_from_idle_sessions(env, bank));
    }
  }
}

task<extract_facts_reply> perform(flow& context, const extract_facts_request& request) {
  const auto snapshot = co_await context.view(request.bank, agent_role::write);
  const extraction_terms terms{request.subject,
                               snapshot.view->state->session_number(request.session)};
  if (snapshot.view->histories[terms.session].turns.empty()) {
    fail(error_code::not_found, "this bank has no such session");
  }
  co_return co_await extract_from(context, snapshot, terms);
}

} // namespace memactor::detail
