#pragma once

#include "frontends/operations.hpp"

namespace memactor::frontend {

struct mcp_options {
  /// For calls that name no bank.
  std::string bank = "default";
  /// Whose rights apply. A call cannot name another.
  std::optional<std::string> agent{};
  bool allow_forget = false;
};

/// The operations that a model gets, as `memory_<op>`. Without an agent they run as the store's
/// owner, but may claim no more trust than `inferred`.
class mcp_tools {
public:
  mcp_tools(runtime memory, mcp_options options)
      : memory_(std::move(memory)), options_(std::move(options)) {}

  boost::json::array definitions() const;
  bool offers(std::string_view name) const;
  /// The name must be one that it offers.
  result<boost::json::value> call(std::string_view name, boost::json::object arguments) const;

private:
  runtime memory_;
  mcp_options options_;
};

} // namespace memactor::frontend
