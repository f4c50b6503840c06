// The actor through which a user's own actors reach a runtime.

#include "messages/caf.hpp"

#include <memactor/actors.hpp>

#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/stateful_actor.hpp>

namespace memactor {
namespace {

constexpr std::chrono::seconds subscriber_patience(10);

/// A promise may be delivered only by its own actor, so each result comes back to the gateway in
/// one of these.
struct finished_call {
  std::uint64_t number;
  caf::message outcome;
};

} // namespace
} // namespace memactor

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::finished_call)

namespace memactor {
namespace {

struct gateway_state {
  std::optional<runtime> memory;

  std::uint64_t calls = 0;
  std::map<std::uint64_t, caf::response_promise> waiting;
};
using gateway_self = caf::stateful_actor<gateway_state>*;

/// Notes the request that is being handled. What it gives takes the result, on any thread.
std::function<void(caf::message)> begin_call(gateway_self self) {
  const auto number = ++self->state.calls;
  self->state.waiting.emplace(number, self->make_response_promise());
  return [gateway = caf::actor(self), number](caf::message outcome) {
    detail::tell(gateway, finished_call{number, std::move(outcome)});
  };
}

/// Starts the call if the message is this operation's request.
template <class Request>
bool try_call(gateway_self self, caf::message& message) {
  if (message.size() != 1 || !message.match_element<Request>(0)) {
    return false;
  }
  self->state.memory->submit(std::move(message.get_mutable_as<Request>(0)),
                             [finish = begin_call(self)](result<reply_for<Request>> outcome) {
                               finish(caf::make_message(std::move(outcome)));
                             });
  return true;
}

/// One handler takes every request, since one for each takes several times as long to compile.
caf::result<caf::message> take_request(gateway_self self, caf::message message) {
#define MEMACTOR_TRY(op)                                                                           \
  if (try_call<op##_request>(self, message)) {                                                     \
    return caf::delegated<caf::message>();                                                         \
  }
  MEMACTOR_OPERATIONS(MEMACTOR_TRY)
  return caf::sec::unexpected_message;
}

caf::behavior gateway(gateway_self self, const runtime& memory) {
  detail::silence(self);
  self->state.memory = memory;

  self->set_default_handler([self](caf::scheduled_actor*, caf::message_view& arrived) {
    return take_request(self, arrived.move_content_to_message());
  });
  return {[self](finished_call& call) {
    self->state.waiting.extract(call.number).mapped().deliver(std::move(call.outcome));
  }};
}

} // namespace

memory_actor spawn_memory_actor(caf::actor_system& system, runtime memory) {
  // The handle's type leaves out `finished_call`, which is the gateway's own business.
  return caf::actor_cast<memory_actor>(system.spawn(gateway, std::move(memory)));
}

memory_actor spawn_memory_actor(caf::actor_system& system, runtime memory, std::string agent) {
  memory = memory.as_agent(std::move(agent));
  return spawn_memory_actor(system, std::move(memory));
}

subscription subscribe(const runtime& memory, trace_subscriber subscriber, trace_filter filter) {
  const auto forward = [subscriber = std::move(subscriber)](const trace_event& event) {
    const caf::scoped_actor sender(subscriber.home_system());
    bool handled = false;
    sender->request(subscriber, subscriber_patience, event)
        .receive([&] { handled = true; }, [](const caf::error&) {});
    if (!handled) {
      throw std::runtime_error("the subscriber did not take the event");
    }
  };
  return memory.subscribe(forward, std::move(filter));
}

} // namespace memactor
