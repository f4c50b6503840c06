#pragma once

// Makes a typed CAF actor of a class that has one `consume` for each message of its protocol:
//
//     void consume(a_request, reply_promise<its_reply>);    for a request
//     void consume(a_message);                              for any other
//
// The class's constructor takes the running actor first. It is made and destroyed inside the actor.

#include "actors/spawn.hpp"
#include "actors/support/requests.hpp"
#include "actors/support/scheduler.hpp"

#include <openssl/crypto.h>

namespace memactor::detail {

template <class State, class Message>
auto handler_for(actor_self, std::shared_ptr<State> state, caf::reacts_to<Message>) {
  return [state](Message& message) { state->consume(std::move(message)); };
}

template <class State, class Request, class Reply>
auto handler_for(
    actor_self self, std::shared_ptr<State> state,
    caf::typed_mpi<caf::detail::type_list<Request>, caf::output_tuple<response<Reply>>>) {
  return [self, state](Request& request) {
    state->consume(std::move(request), reply_promise<Reply>(self));
    return caf::delegated<response<Reply>>();
  };
}

template <class State>
using state_factory = std::function<std::shared_ptr<State>(actor_self)>;

template <class State, class... Signatures>
caf::typed_behavior<Signatures...> behavior_of(caf::typed_event_based_actor<Signatures...>* self,
                                               const state_factory<State>& make_state) {
  silence(self);
  if (self->getf(caf::abstract_actor::is_detached_flag)) {
    // CAF detaches the thread, so its end may race OpenSSL's clean-up as the process exits.
    self->attach_functor([] { OPENSSL_thread_stop(); });
  }
  const auto state = make_state(self);
  return {handler_for(self, state, Signatures{})...};
}

template <class State, class... Signatures>
void spawn_into(caf::typed_actor<Signatures...>& handle, caf::actor_system& system, threading mode,
                const state_factory<State>& make_state) {
  const auto behavior = behavior_of<State, Signatures...>;
  if (mode == threading::detached) {
    handle = system.spawn<caf::detached>(behavior, make_state);
  } else if (mode == threading::blocking) {
    handle = system.spawn<caf::lazy_init>(behavior, make_state);
    allow_to_block(*caf::actor_cast<caf::abstract_actor*>(handle));
  } else {
    handle = system.spawn(behavior, make_state);
  }
}

/// Starts an actor whose state is `State(self, arguments...)`.
template <class Actor, class State, class... Arguments>
Actor spawn_actor(caf::actor_system& system, threading mode, Arguments... arguments) {
  Actor handle;
  spawn_into<State>(handle, system, mode, [arguments...](actor_self self) mutable {
    return std::make_shared<State>(self, std::move(arguments)...);
  });
  release_this_thread();
  return handle;
}

} // namespace memactor::detail
