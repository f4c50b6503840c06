#pragma once

// The Model Context Protocol, apart from its transport. It keeps no state between messages, so it
// serves the revisions with a handshake and the stateless one alike.

#include "frontends/mcp/tools.hpp"

namespace memactor::frontend {

/// What an HTTP request says beside its body.
struct mcp_headers {
  std::optional<std::string> revision;
  std::optional<std::string> method;
  std::optional<std::string> name;
  std::optional<std::string> traceparent;
};

struct mcp_answer {
  /// Nothing for notifications.
  std::optional<boost::json::value> reply{};
  /// For HTTP.
  unsigned status = 200;
};

/// Answers one JSON-RPC message or batch.
mcp_answer answer_mcp(const mcp_tools& tools, std::string_view message,
                      const std::optional<mcp_headers>& headers = std::nullopt);

/// The reply to a message that was too long to read.
boost::json::value mcp_too_long(std::size_t limit);

} // namespace memactor::frontend
