#pragma once

#include "core/read/reader.hpp"

#include <memactor/conversation.hpp>

namespace memactor::detail {

/// How the reader's session grew and was folded, counting only what still stands and is shown.
pressure_reply measure_pressure(const reader& session, const pressure_request& request);

} // namespace memactor::detail
