// One event of a coding agent, and what is said of it to the model.
#pragma once

#include "frontends/agents/project.hpp"

namespace memactor::frontend {

struct hook_event {
  std::string client;
  std::string name{};
  std::string session{};
  std::filesystem::path folder{};
  project place{};
  /// As the client sent it, with its secrets masked.
  boost::json::value fields{};
};

/// The tags on what a hook stores.
namespace hook_tag {
inline constexpr const char* any = "hook";
inline constexpr const char* tool_run = "tool-run";
inline constexpr const char* edit = "edit";
inline constexpr const char* plan = "plan";
inline constexpr const char* instruction = "instruction";
} // namespace hook_tag

} // namespace memactor::frontend
