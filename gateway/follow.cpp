// The actor that feeds a user's actor with a bank's items.

#include "messages/caf.hpp"

#include <memactor/actors.hpp>

#include <caf/event_based_actor.hpp>
#include <caf/stateful_actor.hpp>

namespace memactor {
namespace {

constexpr std::uint64_t feeder_wait_ms = 30'000;
constexpr std::chrono::milliseconds feeder_pause(250);

/// From the feeder to itself.
struct ask_for_page {};

struct feeder_state {
  caf::actor memory;
  watch_request request;
  watch_subscriber subscriber;
  std::stop_source stop;
};
using feeder_self = caf::stateful_actor<feeder_state>*;

} // namespace
} // namespace memactor

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::ask_for_page)

namespace memactor {
namespace {

void pass_page_on(feeder_self self, result<watch_reply> page) {
  if (page) {
    self->state.request.cursor = page->cursor;
  }
  const bool is_closed = !page && page.error().message == detail::runtime_closed().message;
  if (page && page->items.empty()) {
    detail::tell_self(self, ask_for_page{});
  } else if (!page && !is_closed && detail::may_pass(page.error().code)) {
    detail::tell_self_after(self, feeder_pause, ask_for_page{});
  } else {
    const bool is_last = !page;
    self->request(self->state.subscriber, caf::infinite, std::move(page))
        .then(
            [self, is_last] {
              if (is_last) {
                self->quit();
              } else {
                detail::tell_self(self, ask_for_page{});
              }
            },
            [self](const caf::error&) { self->quit(); });
  }
}

caf::behavior feeder(feeder_self self, const feeder_state& given) {
  detail::silence(self);
  self->state = given;
  self->state.request.call.stop = given.stop.get_token();
  self->attach_functor([stop = given.stop]() mutable { stop.request_stop(); });
  self->monitor(given.subscriber);
  self->set_down_handler([self](caf::down_msg&) { self->quit(); });
  detail::tell_self(self, ask_for_page{});
  return {[self](ask_for_page) {
    self->request(self->state.memory, caf::infinite, self->state.request)
        .then([self](result<watch_reply>& page) { pass_page_on(self, std::move(page)); },
              [self](const caf::error&) { self->quit(); });
  }};
}

} // namespace

result<subscription> follow(const runtime& memory, watch_request request,
                            watch_subscriber subscriber) {
  // The first call finds out where now is, and whether the request is sound.
  request.wait_ms = 0;
  const auto begun = memory.watch(request);
  if (!begun) {
    return begun.error();
  }
  if (!request.cursor && !request.from_start) {
    request.cursor = begun->cursor;
  }
  request.wait_ms = std::min(feeder_wait_ms, memory.settings().limits.wait_ms);
  auto& system = subscriber.home_system();
  const feeder_state state{caf::actor_cast<caf::actor>(spawn_memory_actor(system, memory)),
                           std::move(request), std::move(subscriber), std::stop_source()};
  const auto feeding = system.spawn(feeder, state);
  return subscription(std::shared_ptr<void>(nullptr, [feeding](void*) {
    caf::anon_send_exit(feeding, caf::exit_reason::user_shutdown);
  }));
}

} // namespace memactor
