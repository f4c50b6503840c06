#include "actors/support/behavior.hpp"
#include "actors/support/jobs.hpp"
#include "actors/support/messenger.hpp"

namespace memactor::detail {
namespace {

/// Keeps facts current. It has a model worker read a session's new turns beside the known facts,
/// and proposes the changes to the ledger.
class extractor {
public:
  extractor(actor_self self, services* shared) : self_(self), shared_(*shared), jobs_(self) {}

  void consume(extract_request request, reply_promise<extracted_facts> reply) {
    jobs_.answer(std::move(reply), extract_for_caller(std::move(request)));
  }

  void consume(update_facts_request request, reply_promise<nothing> reply) {
    jobs_.answer(std::move(reply), update(std::move(request)));
  }

  void consume(update_idle_facts_request request, reply_promise<nothing> reply) {
    jobs_.answer(std::move(reply), update_idle_sessions(std::move(request.bank)));
  }

  void consume(retire) { jobs_.retire(); }

private:
  messenger own_messenger() const { return messenger::background(shared_, self_, "extract_facts"); }

  static task<extracted_facts> extract(messenger& post, bank_snapshot snapshot,
                                       extraction_terms terms) {
    const auto bank = snapshot.name;
    propose_facts_request request{std::move(snapshot), std::move(terms)};
    auto proposal = co_await post.ask(std::move(request));
    const auto rejected = proposal.rejected;
    post.renew_deadline();
    auto done = co_await post.write(bank, std::move(proposal));
    co_return extracted_facts{std::move(done), rejected};
  }

  task<extracted_facts> extract_for_caller(extract_request asked) {
    messenger post(shared_, self_, asked.from);
    auto snapshot = co_await post.view(asked.request.bank, agent_role::write);
    extraction_terms terms{asked.request.subject,
                           snapshot.view->state->session_number(asked.request.session)};
    if (snapshot.view->histories[terms.session].turns.empty()) {
      fail(error_code::not_found, "this bank has no such session");
    }
    co_return co_await extract(post, std::move(snapshot), std::move(terms));
  }

  task<nothing> update(update_facts_request request) {
    const auto& subject = shared_.settings.models.facts_subject;
    if (!subject || !shared_.models.worth_retrying() || *shared_.closing) {
      co_return nothing{};
    }
    auto post = own_messenger();
    auto snapshot = co_await outcome_of(post.view(request.bank));
    if (snapshot) {
      // Nobody would see that a reply was unusable, and each try is paid for.
      extraction_terms terms{.subject = *subject,
                             .session = request.session,
                             .last_turn = request.last_turn,
                             .retries_unusable = false};
      co_await outcome_of(extract(post, *std::move(snapshot), std::move(terms)));
    }
    co_return nothing{};
  }

  task<nothing> update_idle_sessions(std::string bank) {
    const auto post = own_messenger();
    const auto snapshot = co_await post.view(bank);
    const auto sessions = co_await post.retrieve(idle_sessions_query(), snapshot);
    for (const auto session : sessions) {
      update_facts_request request{bank, session};
      co_await update(std::move(request));
    }
    co_return nothing{};
  }

  actor_self self_;
  services& shared_;
  job_set jobs_;
};

} // namespace

extractor_actor spawn_extractor(caf::actor_system& system, services& shared) {
  return spawn_actor<extractor_actor, extractor>(system, threading::scheduled, &shared);
}

} // namespace memactor::detail
