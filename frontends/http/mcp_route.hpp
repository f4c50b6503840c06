#pragma once

#include "frontends/http/message.hpp"
#include "frontends/mcp/tools.hpp"

namespace memactor::frontend {

/// MCP's Streamable HTTP transport, without sessions and with plain JSON replies.
web_reply answer_mcp_post(const mcp_tools& tools, const web_request& request);

} // namespace memactor::frontend
