// A live bank's three tiers. Each takes in committed records, and gives its part of the next view.

#include "actors/supervisor.hpp"
#include "actors/support/behavior.hpp"

namespace memactor::detail {
namespace {

/// Keeps each session's window of recent and pinned items.
class working {
public:
  working(actor_self, const std::shared_ptr<woken_bank>& bank) : tier_(std::move(bank->working)) {}

  void consume(const working_request& request, reply_promise<window_table> reply) {
    tier_.absorb(*request.news);
    reply.deliver(tier_.part());
  }

private:
  working_tier tier_;
};

/// Keeps each session's turns and summaries in order.
class session {
public:
  session(actor_self, const std::shared_ptr<woken_bank>& bank) : tier_(std::move(bank->session)) {}

  void consume(const session_request& request, reply_promise<history_table> reply) {
    tier_.absorb(*request.news);
    reply.deliver(tier_.part());
  }

private:
  session_tier tier_;
};

/// Keeps the search index, and has its checkpoints stored.
class semantic {
public:
  semantic(actor_self, services* shared, const std::shared_ptr<woken_bank>& bank)
      : shared_(*shared), tier_(std::move(bank->semantic)) {}

  void consume(const semantic_request& request, reply_promise<reply_of<semantic_request>> reply) {
    tier_.absorb(*request.news);
    const auto& state = *request.news->state;
    for (auto& blob : tier_.take_checkpoints()) {
      shared_.actors->tell(checkpoint_to_save(state.id, std::move(blob), state.head()));
    }
    reply.deliver(tier_.part());
  }

private:
  services& shared_;
  semantic_tier tier_;
};

} // namespace

tier_actors spawn_tiers(caf::actor_system& system, services& shared,
                        const std::shared_ptr<woken_bank>& bank) {
  return {spawn_actor<working_actor, working>(system, threading::scheduled, bank),
          spawn_actor<session_actor, session>(system, threading::scheduled, bank),
          spawn_actor<semantic_actor, semantic>(system, threading::scheduled, &shared, bank)};
}

} // namespace memactor::detail
