#pragma once

// The Model Context Protocol, apart from its transport. It keeps no state between messages, so it
// serves the revisions with a handshake and the stateless one alike.

#include "frontends/mcp/tools.hpp"

namespace memactor::frontend {

/// The reply to one JSON-RPC message or batch. Nothing for notifications.
std::optional<boost::json::value> answer_mcp(const mcp_tools& tools, std::string_view message);

/// The reply to a message that was too long to read.
boost::json::value mcp_too_long(std::size_t limit);

} // namespace memactor::frontend
