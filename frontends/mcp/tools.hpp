#pragma once

#include "frontends/operations.hpp"

namespace memactor::frontend {

struct mcp_options {
  /// For calls that name no bank.
  std::string bank = "default";
  /// Whose rights apply. A call cannot name another.
  std::optional<std::string> agent{};
  bool allow_forget = false;
  bool notmemory_tools = false;
  /// Offers the tools of `run_tool`, and replies with its text alone.
  bool compact = false;
  /// Lists every tool for teams and for looking back. They can be called without this.
  bool team = false;
};

enum class tool_effect : std::uint8_t { reads, adds, removes };

boost::json::object tool_definition(std::string_view name, std::string_view purpose,
                                    tool_effect does, boost::json::object input,
                                    std::optional<boost::json::object> output);

struct tool_reply {
  std::string text;
  /// The same as JSON. Absent in a compact reply.
  std::optional<boost::json::value> structured{};
};

/// The operations that a model gets, as `memory_<op>`. Without an agent they run as the store's
/// owner, but may claim no more trust than `inferred`.
class mcp_tools {
public:
  using runner =
      std::function<result<boost::json::value>(const operation&, boost::json::object fields)>;

  mcp_tools(mcp_options options, runner run) : options_(std::move(options)), run_(std::move(run)) {}
  mcp_tools(const runtime& memory, mcp_options options);

  boost::json::array definitions() const;
  bool offers(std::string_view name) const;
  /// The name must be one that it offers. `context` holds fields that the transport adds.
  result<tool_reply> call(std::string_view name, boost::json::object arguments,
                          const boost::json::object& context) const;

  /// An operation, within what the options allow.
  result<boost::json::value> run(std::string_view op, boost::json::object fields) const;

private:
  result<tool_reply> call_compact(std::string_view name, boost::json::object arguments,
                                  const boost::json::object& context) const;

  mcp_options options_;
  runner run_;
};

} // namespace memactor::frontend
