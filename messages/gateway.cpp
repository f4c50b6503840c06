#include "messages/caf.hpp"

#include <memactor/actors.hpp>

#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>

namespace memactor::detail {

/// A promise may be delivered only by its own actor, so each answer comes back as one of these.
struct delivery {
  std::function<void()> run;
};

} // namespace memactor::detail

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::detail::delivery)

namespace memactor {
namespace {

constexpr std::chrono::seconds subscriber_patience(10);

template <class Reply>
completion<Reply> answer_for(caf::event_based_actor* self) {
  return
      [gateway = caf::actor(self), promise = self->make_response_promise()](result<Reply> outcome) {
        detail::tell(gateway,
                     detail::delivery{[promise = promise, outcome = std::move(outcome)]() mutable {
                       promise.deliver(std::move(outcome));
                     }});
      };
}

caf::behavior gateway(caf::event_based_actor* self, const runtime& memory) {
  detail::silence(self);
#define MEMACTOR_HANDLER(op)                                                                       \
  [self, memory](op##_request& request) {                                                          \
    memory.op(std::move(request), answer_for<op##_reply>(self));                                   \
    return caf::delegated<result<op##_reply>>();                                                   \
  },
  return {MEMACTOR_OPERATIONS(MEMACTOR_HANDLER)[](const detail::delivery& answer){answer.run();
}
}; // namespace
} // namespace memactor

} // namespace

memory_actor spawn_memory_actor(caf::actor_system& system, runtime memory) {
  // The handle's type leaves out `delivery`, which is the gateway's own business.
  return caf::actor_cast<memory_actor>(system.spawn(gateway, std::move(memory)));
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
