#pragma once

#include "core/base/crypto.hpp"

#include <memactor/json.hpp>

namespace memactor::detail {

/// Identifies a request's body. Fields at their default are left out, so a version that adds one
/// still recognises a request that an older version stored.
digest request_digest(std::string_view op, boost::json::value request,
                      const boost::json::value& defaults);

} // namespace memactor::detail
