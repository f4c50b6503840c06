#pragma once

#include "providers/http.hpp"

#include <memactor/trace.hpp>

namespace memactor::detail {

/// Follows a server's events, and resumes from the last one whenever the stream breaks. It returns
/// once the first attempt to connect has ended. The URL of `base` ends in `/v1/`.
subscription follow_events(http_request base, trace_callback callback, trace_filter filter,
                           cancellation closed);

} // namespace memactor::detail
