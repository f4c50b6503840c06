#pragma once

// The runtime's CAF scheduler. Waking a thread takes longer than most of an actor's steps, and a
// call is a chain of a dozen steps. So the thread that sends a message to an idle actor runs that
// actor next, and another thread is woken only for work that can go on at the same time.

#include "core/base/log.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/fwd.hpp>

namespace memactor::detail {

/// Runs `scheduler.max-threads` actors at once, and besides them every actor that may block. `log`
/// hears when the system begins to refuse it threads.
void use_relay_scheduler(caf::actor_system_config& settings, log_sink log = {});

/// For an actor that waits for the store, or computes for long. Call it before the actor first
/// runs.
void allow_to_block(caf::abstract_actor& actor);

/// For an actor that has sent messages and still has much to do: other threads run their receivers
/// now, and not up to a millisecond later. Outside this scheduler it does nothing.
void run_receivers_elsewhere();

} // namespace memactor::detail
