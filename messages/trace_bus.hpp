#pragma once

// The trace bus's protocol. It passes events on to the subscribers' queues.

#include <memactor/trace.hpp>

namespace memactor::detail {

class trace_queue;

/// Goes to each matching subscriber's queue, or counts as missed there.
struct trace_notice {
  std::shared_ptr<const trace_event> event;
};

struct trace_join {
  std::shared_ptr<trace_queue> queue;
};

/// Closes the queue behind the events that were already published.
struct trace_leave {
  std::shared_ptr<trace_queue> queue;
};

} // namespace memactor::detail
