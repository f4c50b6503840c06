#pragma once

#include "messages/protocols.hpp"
#include "trace/port.hpp"

namespace memactor::detail {

/// Starts the bus and connects the port to it.
trace_bus_actor spawn_trace_bus(caf::actor_system& system, trace_port& port);

} // namespace memactor::detail
