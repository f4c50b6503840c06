#pragma once

// How the protocols are mapped to CAF 0.17, so that a move to a later CAF starts here.

#include "messages/common.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>
#include <caf/typed_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

namespace memactor::detail {

template <class Message>
concept has_reply = requires { typename Message::reply; };

template <class Message>
struct signature {
  using type = caf::reacts_to<Message>;
};
template <has_reply Request>
struct signature<Request> {
  using type = typename caf::replies_to<Request>::template with<response<reply_of<Request>>>;
};
template <class Message>
using signature_of = typename signature<Message>::type;

/// The handle of an actor that takes these messages and no others.
template <class... Messages>
using protocol = caf::typed_actor<signature_of<Messages>...>;

/// The running actor, as its own code sees it.
using actor_self = caf::scheduled_actor*;

/// Sends a message, and does not wait. If it is a request, its answer is dropped.
template <class Actor, class Message>
void tell(const Actor& receiver, Message message) {
  caf::anon_send(receiver, std::move(message));
}

template <class Message>
void tell_self(actor_self self, Message message) {
  self->eq_impl(caf::make_message_id(), nullptr, self->context(), std::move(message));
}

template <class Message>
void tell_self_after(actor_self self, std::chrono::milliseconds delay, Message message) {
  auto& clock = self->system().clock();
  clock.schedule_message(
      clock.now() + delay, self->ctrl(),
      caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, std::move(message)));
}

/// CAF's own handlers print messages and exceptions, and so users' text, to standard output.
inline void silence(actor_self self) {
  self->set_default_handler(caf::drop);
  self->set_exception_handler(
      [](actor_self, std::exception_ptr&) -> caf::error { return caf::sec::runtime_error; });
}

/// A thread that starts an actor system keeps its logger alive, and the system's destructor waits
/// for that. Without this, only the thread that opened a runtime could close it.
inline void release_this_thread() { caf::logger::set_current_actor_system(nullptr); }

inline void configure(caf::actor_system_config& settings, std::size_t threads) {
  settings.set("scheduler.max-threads", threads);
  settings.set("logger.verbosity", caf::atom("quiet"));
}

} // namespace memactor::detail
