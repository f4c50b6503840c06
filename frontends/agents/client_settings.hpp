// memactor's entries in each client's settings. Each function takes a file's text and gives the new
// one, which is empty if nothing is left. Each throws `failure` on a text that it cannot keep
// whole.
#pragma once

#include <string>
#include <vector>

namespace memactor::frontend {

/// The program and the flags that name its store. Empty takes memactor out.
using program_words = std::vector<std::string>;

/// The `hooks` of Claude Code's `settings.json`, or of Codex's `hooks.json`.
std::string with_hooks(const std::string& text, const std::string& client,
                       const program_words& program);

/// The `mcpServers` of Claude Code's `.claude.json`.
std::string with_json_server(const std::string& text, const program_words& program);

/// The `mcp_servers` of Codex's `config.toml`. Every other line stays as it is.
std::string with_toml_server(const std::string& text, const program_words& program);

/// What follows the program's own path in the command of its MCP server.
std::vector<std::string> server_arguments(const program_words& program);

/// `assets/opencode_plugin.js`, which the build embeds.
std::string_view opencode_plugin();

} // namespace memactor::frontend
