#include "frontends/agents/client_settings.hpp"
#include "frontends/support.hpp"
#include <re2/re2.h>

namespace memactor::frontend {

namespace {

namespace json = boost::json;

constexpr int client_timeout_seconds = 10;

std::string shell_word(std::string word) {
  static const RE2 plain(R"([\w@%+=:,./-]+)");
  if (RE2::FullMatch(word, plain)) {
    return word;
  }
  RE2::GlobalReplace(&word, "'", R"('\\'')");
  return '\'' + word + '\'';
}

json::object& object_at(json::object& holder, const std::string& key) {
  auto& found = holder.emplace(key, json::object()).first->value();
  if (!found.is_object()) {
    invalid("its '{}' is not an object", key);
  }
  return found.get_object();
}

/// Edits the object under `key`, which goes if that empties it.
std::string edited_json(const std::string& text, const std::string& key,
                        const std::function<void(json::object&)>& edit) {
  const auto before =
      trimmed(text).empty() ? json::value(json::object()) : unwrap(parse_json(text));
  if (!before.is_object()) {
    invalid("it is not a JSON object");
  }
  auto after = before.get_object();
  auto& part = object_at(after, key);
  edit(part);
  if (part.empty() && member(before, key) != json::object()) {
    after.stable_erase(key);
  }
  if (after == before.get_object()) {
    return text;
  }
  return after.empty() ? "" : write_indented_json(after) + '\n';
}

/// Codex ties an approval to a hook's place, so ours is replaced where it stands.
void put_handler(json::array& groups, const std::string& client, std::optional<json::object> ours) {
  const auto is_ours = [&](const json::value& handler) {
    const auto command = text_in(handler, "command");
    return command.find("memactor") != std::string::npos && command.ends_with(" hook " + client);
  };
  for (auto* group = groups.begin(); group != groups.end();) {
    if (std::ranges::none_of(list_in(*group, "hooks"), is_ours)) {
      ++group;
      continue;
    }
    json::array kept;
    for (const auto& handler : list_in(*group, "hooks")) {
      if (!is_ours(handler)) {
        kept.push_back(handler);
      } else if (ours) {
        kept.push_back(*ours);
        ours.reset();
      }
    }
    group->as_object()["hooks"] = kept;
    group = kept.empty() ? groups.erase(group) : std::next(group);
  }
  if (ours) {
    groups.push_back(json::object{{"hooks", json::array(1, json::value(*ours))}});
  }
}

} // namespace

std::vector<std::string> server_arguments(const program_words& program) {
  std::vector words(program.begin() + 1, program.end());
  words.insert(words.end(), {"mcp", "--compact", "--project"});
  return words;
}

std::string with_hooks(const std::string& text, const std::string& client,
                       const program_words& program) {
  std::vector<std::string> events{"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop",
                                  "SubagentStop"};
  if (client == "claude-code") {
    events.emplace_back("PostToolUseFailure");
  }
  std::string command;
  for (const auto& word : program) {
    command += shell_word(word) + ' ';
  }
  std::optional<json::object> handler;
  if (!program.empty()) {
    handler = json::object{{"type", "command"},
                           {"command", command + "hook " + client},
                           {"timeout", client_timeout_seconds}};
  }
  return edited_json(text, "hooks", [&](json::object& hooks) {
    for (const auto& event : events) {
      const bool was_empty_list = member(hooks, event) == json::array();
      auto& groups = hooks.emplace(event, json::array()).first->value();
      if (!groups.is_array()) {
        invalid("its hooks for {} are not a list", event);
      }
      put_handler(groups.get_array(), client, handler);
      if (groups.get_array().empty() && !was_empty_list) {
        hooks.stable_erase(event);
      }
    }
  });
}

std::string with_json_server(const std::string& text, const program_words& program) {
  return edited_json(text, "mcpServers", [&](json::object& servers) {
    if (program.empty()) {
      servers.stable_erase("memactor");
      return;
    }
    const auto arguments = server_arguments(program);
    auto& ours = object_at(servers, "memactor");
    ours["type"] = "stdio";
    ours["command"] = program.front();
    ours["args"] = json::array(arguments.begin(), arguments.end());
  });
}

} // namespace memactor::frontend
