#pragma once

// Making requests of actors, and answering them.

#include "messages/protocols.hpp"

namespace memactor::detail {

inline error actor_stopped() {
  return {error_code::unavailable, "the actor serving this request stopped; try again"};
}

/// The duty to answer the request that an actor is handling. If it is dropped, as in a crash, it
/// answers `unavailable` by itself. Only its own actor may use it.
template <class Reply>
class reply_promise {
public:
  explicit reply_promise(actor_self self) : promise_(self->make_response_promise()) {}
  reply_promise(reply_promise&& other) noexcept : promise_(std::exchange(other.promise_, {})) {}
  reply_promise& operator=(reply_promise&& other) noexcept {
    std::swap(promise_, other.promise_);
    return *this;
  }
  ~reply_promise() {
    if (promise_.pending()) {
      promise_.deliver(caf::make_error(caf::sec::request_receiver_down));
    }
  }

  void deliver(result<Reply> outcome) {
    if (auto promise = std::exchange(promise_, {}); promise.pending()) {
      promise.deliver(response<Reply>{std::move(outcome)});
    }
  }

private:
  caf::response_promise promise_;
};

/// An address without a mailbox, which hands the one message that it gets to `on_reply`.
caf::strong_actor_ptr make_reply_address(caf::actor_system& system,
                                         std::function<void(caf::message&)> on_reply);

/// Sends a request, and calls `done` once with its answer.
///
/// If `self` is an actor, the answer goes through its mailbox. If it is null, as for a user's call,
/// the answer goes to an address that is made for this one request, and `done` runs on the thread
/// that answered. That saves a change of thread, so it must be brief.
template <class Actor, class Request>
void request(actor_self self, const Actor& receiver, Request message,
             completion<reply_of<Request>> done) {
  static_assert(is_in_protocol<Actor, Request>, "this actor does not take this request");
  using expected = response<reply_of<Request>>;
  if (!receiver) {
    done(actor_stopped());
    return;
  }
  if (self != nullptr) {
    const auto id = self->new_request_id(caf::message_priority::normal);
    self->add_multiplexed_response_handler(
        id.response_id(), {[done](expected& answer) { done(std::move(answer.outcome)); },
                           [done](caf::error&) { done(actor_stopped()); }});
    receiver->eq_impl(id, self->ctrl(), self->context(), std::move(message));
    return;
  }
  auto address =
      make_reply_address(receiver->home_system(), [done = std::move(done)](caf::message& answer) {
        if (answer.match_elements<expected>()) {
          done(std::move(answer.get_mutable_as<expected>(0).outcome));
        } else {
          done(actor_stopped());
        }
      });
  receiver->eq_impl(caf::make_message_id(1), std::move(address), nullptr, std::move(message));
}

} // namespace memactor::detail
