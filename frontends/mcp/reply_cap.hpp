#pragma once

// Clients refuse a tool's reply above some size; Claude Code's limit is 25,000 tokens. A reply that
// had to be cut says so in its field `truncated`.

#include "frontends/operations.hpp"

namespace memactor::frontend {

/// Shortens the longest texts, and then the lists, until the reply is under the cap.
void cut_to_cap(boost::json::value& reply);

/// Asks again for a smaller page while the reply is too large, so that its cursor loses nothing,
/// and then cuts what is still too large.
boost::json::value
run_within_cap(const operation& op, boost::json::object fields,
               const std::function<boost::json::value(boost::json::object)>& run);

} // namespace memactor::frontend
