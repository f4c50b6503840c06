#pragma once

// notmemory's five tools, so that prompts and clients written for it keep working.

#include "frontends/mcp/tools.hpp"

namespace memactor::frontend {

boost::json::array notmemory_definitions();
bool is_notmemory_tool(std::string_view name);

/// Throws `failure`.
boost::json::value call_notmemory_tool(const mcp_tools& tools, std::string_view name,
                                       const boost::json::object& arguments,
                                       const boost::json::object& context);

} // namespace memactor::frontend
