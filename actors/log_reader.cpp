#include "actors/supervisor.hpp"
#include "actors/support/behavior.hpp"

namespace memactor::detail {
namespace {

/// Reads the store for the ledgers: a bank's head, the records that another process wrote, or a
/// whole bank that was asleep.
class log_reader {
public:
  log_reader(actor_self self, services* shared) : self_(self), shared_(*shared) {}

  void consume(const head_request& request, reply_promise<head_report> reply) {
    try {
      head_report report{shared_.store->head(request.bank), {}};
      if (request.wants_wildcard) {
        report.wildcard = shared_.wildcard.current(*shared_.store);
      }
      reply.deliver(std::move(report));
    } catch (const failure& cause) {
      reply.deliver(cause.problem());
    }
  }

  void consume(const replay_request& request, reply_promise<publication> reply) {
    reply.deliver(attempt([&] {
      auto state = *request.state;
      auto records = replay_some(*shared_.store, state, request.last);
      return publication{std::make_shared<bank_state>(std::move(state)), std::move(records)};
    }));
  }

  void consume(const wake_request& request, reply_promise<std::shared_ptr<woken_bank>> reply) {
    const auto& head = request.head;
    const auto save = [&](derived_blob rebuilt) {
      shared_.actors->tell(checkpoint_to_save(head.bank, std::move(rebuilt), head.seq));
    };
    reply.deliver(attempt([&] {
      return std::make_shared<woken_bank>(wake_bank(*shared_.store, head, shared_.settings, save));
    }));
  }

  void consume(const glance_request& request, reply_promise<state_ptr> reply) {
    reply.deliver(attempt([&]() -> state_ptr {
      auto state = glance_at_bank(*shared_.store, request.head, shared_.settings, request.needs);
      return state ? std::make_shared<bank_state>(*std::move(state)) : nullptr;
    }));
  }

  void consume(retire) { self_->quit(); }

private:
  actor_self self_;
  services& shared_;
};

} // namespace

log_reader_actor spawn_log_reader(caf::actor_system& system, services& shared, threading mode) {
  return spawn_actor<log_reader_actor, log_reader>(system, mode, &shared);
}

} // namespace memactor::detail
