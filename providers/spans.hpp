#pragma once

// What calls and events look like under OpenTelemetry's conventions for agent memory.

#include "providers/span_exporter.hpp"

#include <memactor/trace.hpp>

namespace memactor::detail {

/// A call that has just ended. Nothing if the caller's trace is not sampled.
std::optional<span> span_of(std::string_view op, const boost::json::value& request,
                            const result<boost::json::value>& reply, const config& settings);

/// Work that the runtime did by itself.
span span_of(const trace_event& event);

} // namespace memactor::detail
