#pragma once

#include "actors/directory.hpp"
#include "actors/support/requests.hpp"
#include "actors/support/supervised.hpp"

#include "actors/support/reader_lanes.hpp"
#include <deque>

namespace memactor::detail {

/// Holds the actors that live as long as a runtime, but for the trace bus. It starts each when it
/// is first needed, replaces one that crashes, and knows which actor takes which message.
/// Thread-safe.
class supervisor {
public:
  struct pool_sizes {
    /// Of the conversation actors, and of the retrievers that one tenant may use.
    std::size_t readers;
    std::size_t model_workers;
  };

  /// How the actors run that wait for each of these.
  struct waiting_modes {
    threading store = threading::blocking;
    threading models = threading::detached;
  };

  /// Becomes `shared.actors`.
  supervisor(caf::actor_system& system, services& shared, waiting_modes modes, pool_sizes sizes);

  /// For when no call is left. Each actor finishes its own work. `wait_for` must return once the
  /// actor has ended.
  void stop(const std::function<void(const caf::actor&)>& wait_for);

  /// Sends a request to the actor that takes it. See `request` for `self` and `done`.
  template <class Request>
  void send(actor_self self, Request message, completion<reply_of<Request>> done) {
    if constexpr (is_in_protocol<ledger_actor, Request>) {
      send_to_ledger(self, std::move(message), std::move(done));
    } else if constexpr (is_in_protocol<retriever_actor, Request>) {
      send_query(self, std::move(message), std::move(done));
    } else if constexpr (is_in_protocol<log_reader_actor, Request>) {
      send_to_idlest(log_readers_, self, std::move(message), std::move(done));
    } else if constexpr (is_in_protocol<model_worker_actor, Request>) {
      send_to_idlest(model_workers_, self, std::move(message), std::move(done));
    } else if constexpr (is_in_protocol<conversation_actor, Request>) {
      const auto owner = conversation_for(message.request.bank, session_of(message.request));
      request(self, owner, std::move(message), std::move(done));
    } else {
      request(self, sole_actor_for<Request>(), std::move(message), std::move(done));
    }
  }

  /// Sends a message, and does not wait.
  template <class Message>
  void tell(Message message) {
    detail::tell(sole_actor_for<Message>(), std::move(message));
  }
  void tell(const drop_conversations& message);

  /// Adds one to a count for as long as it lives.
  static std::shared_ptr<void> counted_in(std::atomic<std::size_t>& count);

  writer_actor writer() const { return writer_.get(); }
  model_worker_actor model_worker(std::size_t index) const {
    return model_workers_.at(index).actor.get();
  }

private:
  template <class Actor>
  struct pooled {
    explicit pooled(supervised<Actor> unstarted) : actor(std::move(unstarted)) {}

    supervised<Actor> actor;
    /// How many requests it has not answered.
    std::atomic<std::size_t> load = 0;
  };
  template <class Actor>
  using pool = std::deque<pooled<Actor>>;

  static std::string_view session_of(const add_messages_request& request) {
    return request.session;
  }
  template <class Request>
  static std::string_view session_of(const Request& request) {
    return request.filter.session.value();
  }

  template <class Spawn>
  supervised<std::invoke_result_t<Spawn>> supervise(const char* name, Spawn spawn);

  void send_query(actor_self self, query_request message, completion<reply_of<query_request>> done);

  conversation_actor conversation_for(std::string_view bank, std::string_view session) const;

  template <class Message>
  auto sole_actor_for() const {
    if constexpr (is_in_protocol<writer_actor, Message>) {
      return writer_.get();
    } else if constexpr (is_in_protocol<compressor_actor, Message>) {
      return compressor_.get();
    } else if constexpr (is_in_protocol<sweeper_actor, Message>) {
      return sweeper_.get();
    } else if constexpr (is_in_protocol<extractor_actor, Message>) {
      return extractor_.get();
    } else if constexpr (is_in_protocol<indexer_actor, Message>) {
      return indexer_.get();
    } else {
      return directory_.get();
    }
  }

  template <class Request>
  void send_to_ledger(actor_self self, Request message, completion<reply_of<Request>> done) {
    if constexpr (std::is_same_v<Request, write_request>) {
      done = [waiting = counted_in(shared_.gauges.appends),
              done = std::move(done)](result<commit> outcome) mutable {
        waiting.reset();
        done(std::move(outcome));
      };
    }
    const auto route = ledgers_.route(message.bank, message.from);
    request(self, route.ledger, std::move(message), std::move(done));
  }

  template <class Actor, class Request>
  void send_to_idlest(pool<Actor>& actors, actor_self self, Request message,
                      completion<reply_of<Request>> done) {
    auto& idlest = *std::ranges::min_element(
        actors, {}, [](const pooled<Actor>& each) { return each.load.load(); });
    // An actor's handlers hold copies of their completion, which must share the counts.
    const auto counts = std::make_shared<std::array<std::shared_ptr<void>, 2>>(
        std::array{counted_in(idlest.load), counted_in(shared_.gauges.reads)});
    request(self, idlest.actor.get(), std::move(message),
            [counts, done = std::move(done)](result<reply_of<Request>> outcome) {
              *counts = {};
              done(std::move(outcome));
            });
  }

  services& shared_;
  ledger_table ledgers_;
  supervised<directory_actor> directory_;
  supervised<writer_actor> writer_;
  supervised<compressor_actor> compressor_;
  supervised<extractor_actor> extractor_;
  supervised<indexer_actor> indexer_;
  supervised<sweeper_actor> sweeper_;
  reader_lanes lanes_;
  pool<retriever_actor> retrievers_;
  /// For `control_tenant` alone.
  pool<retriever_actor> control_retrievers_;
  pool<log_reader_actor> log_readers_;
  pool<model_worker_actor> model_workers_;
  pool<conversation_actor> conversations_;
};

} // namespace memactor::detail
