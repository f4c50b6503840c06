#pragma once

// For programs that have CAF actors of their own. It needs CAF 0.17. Link `memactor::actors`.

#include <memactor/json.hpp>
#include <memactor/runtime.hpp>

#include <boost/mp11/algorithm.hpp>
#include <caf/error.hpp>
#include <caf/fwd.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

namespace memactor {

namespace detail {
template <class Ignored, class... Signatures>
using actor_of = caf::typed_actor<Signatures...>;
} // namespace detail

/// Answers each `name_request` with a `result<name_reply>`. Failures are in the result, so a
/// request's error handler runs only for CAF's own errors.
#define MEMACTOR_SIGNATURE(op) , caf::replies_to<op##_request>::with<result<op##_reply>>
using memory_actor = detail::actor_of<void MEMACTOR_OPERATIONS(MEMACTOR_SIGNATURE)>;
#undef MEMACTOR_SIGNATURE

using trace_subscriber = caf::typed_actor<caf::reacts_to<trace_event>>;
using watch_subscriber = caf::typed_actor<caf::reacts_to<result<watch_reply>>>;

/// Starts the runtime's gateway in your actor system. It ends with its last handle, and keeps the
/// runtime open until then. Whoever has the handle has the rights of `memory`. When too much work
/// is pending, requests wait as those of `runtime::submit` do.
memory_actor spawn_memory_actor(caf::actor_system& system, runtime memory);

/// The same, bound to one agent's rights. Each request is made as that agent, and one that names
/// another is `denied`.
memory_actor spawn_memory_actor(caf::actor_system& system, runtime memory, std::string agent);

/// Sends the subscriber one event at a time, each after it has handled the last. It may be on
/// another node. Cancel the subscription before the subscriber's actor system ends.
[[nodiscard]] subscription subscribe(const runtime& memory, trace_subscriber subscriber,
                                     trace_filter filter = {});

/// Sends the subscriber the pages that `runtime::follow` would give, each after it has handled the
/// last, however long that takes. It holds no thread. It ends with an error, which is the last
/// thing sent, or when the subscriber stops. The subscriber may be on another node. Cancel the
/// subscription before its actor system ends.
result<subscription> follow(const runtime& memory, watch_request request,
                            watch_subscriber subscriber);

/// Lets requests, results, trace events and the kinds of handle cross nodes, as with
/// `caf::io::publish` and `remote_actor`. Call it on both sides, before the actor system starts.
/// Both must have the same version of memactor.
void add_message_types(caf::actor_system_config& settings);

namespace detail {

#define MEMACTOR_REQUEST(op) , op##_request
using plain_messages = boost::mp11::mp_list<trace_event MEMACTOR_OPERATIONS(MEMACTOR_REQUEST)>;
#undef MEMACTOR_REQUEST

template <class T>
concept plain_message = boost::mp11::mp_contains<plain_messages, T>::value;

caf::error save_object(caf::serializer& sink, const shape& form, const void* object);
caf::error load_object(caf::deserializer& source, const shape& form, void* object);
/// `problem` is null for a result that has a value.
caf::error save_error(caf::serializer& sink, const error* problem);
caf::error load_error(caf::deserializer& source, std::optional<error>& problem);

} // namespace detail

// CAF finds these by itself.

template <detail::plain_message Message>
caf::error inspect(caf::serializer& sink, Message& message) {
  return detail::save_object(sink, detail::shape_of<Message>(), &message);
}

template <detail::plain_message Message>
caf::error inspect(caf::deserializer& source, Message& message) {
  message = Message();
  return detail::load_object(source, detail::shape_of<Message>(), &message);
}

template <class Reply>
caf::error inspect(caf::serializer& sink, result<Reply>& outcome) {
  if (auto failed = detail::save_error(sink, outcome ? nullptr : &outcome.error());
      failed || !outcome) {
    return failed;
  }
  return detail::save_object(sink, detail::shape_of<Reply>(), &*outcome);
}

template <class Reply>
caf::error inspect(caf::deserializer& source, result<Reply>& outcome) {
  std::optional<error> problem;
  if (auto failed = detail::load_error(source, problem); failed || problem) {
    outcome = problem.value_or(error());
    return failed;
  }
  outcome = Reply();
  return detail::load_object(source, detail::shape_of<Reply>(), &*outcome);
}

} // namespace memactor
