#pragma once

// All that the runtime's actors use of CAF 0.17, so that a move to a later CAF starts and mostly
// ends here.

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

namespace memactor::detail {

template <class Message>
using takes = caf::reacts_to<Message>;

template <class Request, class Reply>
using answers = typename caf::replies_to<Request>::template with<Reply>;

template <class... Signatures>
using protocol = caf::typed_actor<Signatures...>;

template <class Actor, class State>
using self_with = typename Actor::template stateful_pointer<State>;

template <class Actor, class Message>
void tell(const Actor& receiver, Message message) {
  caf::anon_send(receiver, std::move(message));
}

template <class Actor>
void stop(const Actor& actor) {
  caf::anon_send_exit(actor, caf::exit_reason::user_shutdown);
}

/// CAF's own handlers print messages and exceptions, and so users' text, to standard output.
inline void silence(caf::scheduled_actor* self) {
  self->set_default_handler(caf::drop);
  self->set_exception_handler([](caf::scheduled_actor*, std::exception_ptr&) -> caf::error {
    return caf::sec::runtime_error;
  });
}

/// A thread that starts an actor system keeps its logger alive, and the system's destructor waits
/// for that. Without this, only the thread that opened a runtime could close it.
inline void release_this_thread() { caf::logger::set_current_actor_system(nullptr); }

/// Work stealing spins while idle, and takes five times as long to wake.
inline void configure(caf::actor_system_config& settings, std::size_t threads) {
  settings.set("scheduler.policy", caf::atom("sharing"));
  settings.set("scheduler.max-threads", threads);
  settings.set("logger.verbosity", caf::atom("quiet"));
}

} // namespace memactor::detail
