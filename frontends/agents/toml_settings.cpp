#include "frontends/agents/client_settings.hpp"
#include "frontends/support.hpp"
#include <set>
#include <toml++/toml.h>

namespace memactor::frontend {

namespace {

toml::table parsed_toml(const std::string& text) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& problem) {
    invalid("line {}: {}", problem.source().begin.line, problem.description());
  }
}

void gather_lines(const toml::node& node, std::set<std::size_t>& lines) {
  const auto* table = node.as_table();
  const auto& place = node.source();
  const auto last = table != nullptr && !table->is_inline() ? place.begin.line : place.end.line;
  for (std::size_t line = place.begin.line; line <= last; ++line) {
    lines.insert(line);
  }
  if (table != nullptr) {
    for (const auto& [key, inner] : *table) {
      gather_lines(inner, lines);
    }
  }
}

/// With the blank line before each, which is how they were added.
std::string without_lines(const std::string& text, const std::set<std::size_t>& lines) {
  std::string kept;
  std::size_t number = 1;
  for (std::size_t start = 0; start < text.size(); ++number) {
    const auto end = std::min(text.find('\n', start), text.size() - 1) + 1;
    const auto line = text.substr(start, end - start);
    if (!lines.contains(number) && !(trimmed(line).empty() && lines.contains(number + 1))) {
      kept += line;
    }
    start = end;
  }
  return kept;
}

toml::table others_in(toml::table settings) {
  if (auto* servers = settings["mcp_servers"].as_table()) {
    servers->erase("memactor");
    if (servers->empty()) {
      settings.erase("mcp_servers");
    }
  }
  return settings;
}

std::string server_table(const program_words& program) {
  // A JSON string is a TOML string too. Codex gives a server no variable that is not listed.
  const auto arguments = server_arguments(program);
  return fmt::format("[mcp_servers.memactor]\ncommand = {}\nargs = {}\n"
                     "env_vars = [\"MEMACTOR_TOKEN\", \"XDG_CACHE_HOME\", \"XDG_CONFIG_HOME\", "
                     "\"XDG_DATA_HOME\"]\n",
                     write_json(boost::json::value(program.front())),
                     write_json(boost::json::array(arguments.begin(), arguments.end())));
}

} // namespace

std::string with_toml_server(const std::string& text, const program_words& program) {
  const auto before = parsed_toml(text);
  const auto old = before["mcp_servers"]["memactor"];
  if (old && !program.empty()) {
    // What the user has added to our table stays, as long as the command is the same.
    const auto wanted = parsed_toml(server_table(program));
    const auto ours = wanted["mcp_servers"]["memactor"];
    if (old["command"].value_or("") == program.front() && old["args"] == *ours["args"].as_array()) {
      return text;
    }
  }
  std::set<std::size_t> lines;
  if (old) {
    gather_lines(*old.node(), lines);
  }
  auto changed = without_lines(text, lines);
  if (!program.empty()) {
    changed += changed.empty() || changed.ends_with('\n') ? "" : "\n";
    changed += (changed.empty() ? "" : "\n") + server_table(program);
  }
  if (others_in(parsed_toml(changed)) != others_in(before)) {
    invalid(
        "its [mcp_servers.memactor] cannot be changed apart from the rest; remove that by hand");
  }
  return changed;
}

} // namespace memactor::frontend
