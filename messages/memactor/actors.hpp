#pragma once

// For programs that have CAF actors of their own. Link `memactor::actors`.

#include <memactor/runtime.hpp>

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/fwd.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#define MEMACTOR_ALLOW_REQUEST(op) CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::op##_request)
MEMACTOR_OPERATIONS(MEMACTOR_ALLOW_REQUEST)
#undef MEMACTOR_ALLOW_REQUEST
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(memactor::trace_event)

template <class Reply>
struct caf::allowed_unsafe_message_type<memactor::result<Reply>> : std::true_type {};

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

/// Starts the runtime's gateway in your actor system. It ends with its last handle, and keeps the
/// runtime open until then.
memory_actor spawn_memory_actor(caf::actor_system& system, runtime memory);

/// Sends the subscriber one event at a time, each after it has handled the last. Cancel the
/// subscription before the subscriber's actor system ends.
[[nodiscard]] subscription subscribe(const runtime& memory, trace_subscriber subscriber,
                                     trace_filter filter = {});

} // namespace memactor
