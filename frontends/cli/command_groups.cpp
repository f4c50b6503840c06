#include "frontends/cli/command_groups.hpp"

#include <algorithm>
#include <iterator>

namespace memactor::frontend {

void sort_into_groups(std::vector<command>& commands) {
  using group = std::pair<std::string_view, std::vector<std::string_view>>;
  const std::vector<group> groups{
      {"Everyday",
       {"append", "recall", "list", "get", "grep", "import", "export", "forget", "viz", "doctor"}},
      {"Coding agents", {"install", "uninstall", "project", "hook", "mcp"}},
      {"Facts", {"set_fact", "facts", "subjects", "extract_facts", "conflicts"}},
      {"Conversations",
       {"sync", "add_messages", "context", "history", "sessions", "compact", "pressure", "describe",
        "expand", "ask", "tools", "run_tool", "shorten", "pin", "unpin", "promote", "close_session",
        "clear_working"}},
      {"Correcting and auditing",
       {"revise", "retract", "rollback", "forget_status", "lineage", "verify", "checkpoint",
        "audit", "log_event", "diff"}},
      {"Teams and debugging",
       {"transact", "watch", "claim", "renew_claim", "release_claim", "tasks", "copy", "fork",
        "prompts", "replay_prompt", "trace", "changes"}},
      {"Rights",
       {"grant", "revoke", "grants", "create_token", "revoke_token", "list_tokens", "identify"}},
      {"Running a store",
       {"status", "load", "cluster", "banks", "serve", "backup", "migrate", "vacuum", "sweep",
        "reindex", "models", "certificates"}}};
  std::vector<command> sorted;
  for (const auto& [title, names] : groups) {
    for (const auto name : names) {
      if (const auto found = std::ranges::find(commands, name, &command::name);
          found != commands.end()) {
        sorted.push_back(std::move(*found));
        sorted.back().group = title;
        commands.erase(found);
      }
    }
  }
  std::ranges::move(commands, std::back_inserter(sorted));
  commands = std::move(sorted);
}

} // namespace memactor::frontend
