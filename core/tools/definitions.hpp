#pragma once

// The tools through which a model reaches its memory.

#include <memactor/conversation.hpp>
#include <memactor/tools.hpp>

namespace memactor::detail {

inline constexpr std::string_view tool_name_prefix = "memory_";

/// A model's call, cut down to what its tool takes.
struct tool_call {
  /// The operation behind the tool.
  std::string_view op;
  /// That operation's request.
  boost::json::object fields;
  /// The names of the arguments that the tool does not have.
  std::vector<std::string> ignored;
};

/// Fails on an unknown tool, and on arguments that are missing or are no object.
tool_call read_tool_call(const run_tool_request& request);

} // namespace memactor::detail
