// The two kinds of actor that may block: the writer and the retrievers.

#include "actors/spawn.hpp"

#include <openssl/crypto.h>

#include <deque>

namespace memactor::detail {
namespace {

constexpr std::size_t max_commit_bytes = 8U << 20U;

/// A chore reports its own outcome, so all that is left to do about an exception is to survive it.
void run(const chore& work) { static_cast<void>(attempt(work.run)); }

/// CAF detaches an actor's thread, so its end may race OpenSSL's clean-up as the process exits.
void free_crypto_state_at_end(caf::scheduled_actor* self) {
  self->attach_functor([] { OPENSSL_thread_stop(); });
}

struct writer_state {
  std::deque<std::pair<append_order, caf::typed_response_promise<append_report>>> waiting;

  /// CAF answers what is in a crashed actor's mailbox, but not the promises that it had made.
  ~writer_state() {
    for (auto& each : waiting) {
      each.second.deliver(caf::make_error(caf::sec::request_receiver_down));
    }
  }
};

/// Commits what is waiting, up to the cap. It never waits for more.
void commit_some(writer_state& state, log_store& store) {
  std::vector<const append_batch*> batches;
  auto until = deadline::max();
  for (std::size_t bytes = 0; bytes < max_commit_bytes && batches.size() < state.waiting.size();) {
    const auto& order = state.waiting[batches.size()].first;
    batches.push_back(order.batch.get());
    bytes += order.batch->bytes();
    until = std::min(until, order.until);
  }
  auto outcomes = attempt([&] { return store.append(batches, until); });
  const auto now = deadline::clock::now();
  for (std::size_t i = 0; i < batches.size(); ++i) {
    auto [order, promise] = std::move(state.waiting.front());
    state.waiting.pop_front();
    auto outcome = outcomes ? std::move((*outcomes)[i])
                            : append_outcome{append_status::unknown, outcomes.error()};
    if (outcome.status == append_status::failed && now >= until && now < order.until) {
      // Another bank's deadline ended the wait, not this one's.
      state.waiting.emplace_back(std::move(order), std::move(promise));
    } else {
      promise.deliver(append_report{std::make_shared<append_outcome>(std::move(outcome))});
    }
  }
}

writer_actor::behavior_type writer(self_with<writer_actor, writer_state> self, environment* env) {
  silence(self);
  free_crypto_state_at_end(self);
  return {
      [=](append_order& order) {
        auto promise = self->make_response_promise<append_report>();
        self->state.waiting.emplace_back(std::move(order), promise);
        if (self->state.waiting.size() == 1) {
          self->send(self, turn{});
        }
        return promise;
      },
      [](const chore& work) { run(work); },
      [=](turn) {
        commit_some(self->state, *env->store);
        if (!self->state.waiting.empty()) {
          self->send(self, turn{});
        }
      },
      [=](retire) { self->quit(); },
  };
}

/// It takes an argument because CAF dereferences a null pointer to spawn a function that has none.
retriever_actor::behavior_type retriever(retriever_actor::pointer self, threading) {
  silence(self);
  free_crypto_state_at_end(self);
  return {[](const chore& work) { run(work); }};
}

} // namespace

writer_actor spawn_writer(caf::actor_system& system, environment& env, threading mode) {
  return mode == threading::detached ? system.spawn<caf::detached>(writer, &env)
                                     : system.spawn(writer, &env);
}

retriever_actor spawn_retriever(caf::actor_system& system, threading mode) {
  return mode == threading::detached ? system.spawn<caf::detached>(retriever, mode)
                                     : system.spawn(retriever, mode);
}

} // namespace memactor::detail
