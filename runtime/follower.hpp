#pragma once

#include "runtime/backend.hpp"

namespace memactor::detail {

/// Calls `watch` again and again, from the request's cursor or from the start. Dropping the
/// subscription waits for a callback that is running. It does not keep the runtime open.
subscription start_following(const std::shared_ptr<backend>& source, watch_request request,
                             watch_callback callback);

} // namespace memactor::detail
