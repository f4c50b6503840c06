#pragma once

#include "core/read/reader.hpp"

#include <memactor/audit.hpp>

namespace memactor::detail {

/// Gives each logged event, and each other transaction as one event.
audit_reply replay_audit(const reader& bank, const audit_request& request);

} // namespace memactor::detail
