#include "frontends/agents/install.hpp"

#include "core/base/user_folder.hpp"
#include "frontends/agents/client_settings.hpp"
#include "frontends/agents/private_file.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/text_input.hpp"
#include <fstream>
#include <re2/re2.h>

namespace memactor::frontend {

namespace {

namespace fs = std::filesystem;

struct file_edit {
  fs::path path;
  /// What of memactor the file holds.
  std::string holds;
  std::function<std::string(const std::string&)> edit;
  std::string before{};
  std::string after{};
};

/// A URL can hold a password, and a server needs a token. Neither belongs in a command line.
bool needs_own_settings(const install_job& job) {
  return job.pins_store && !is_file_store(job.settings.store) &&
         std::ranges::count(job.flags, "--config") == 0;
}

fs::path own_settings_file(const install_job& job) {
  return fmt::format("{}/memactor/{}.yaml", detail::user_folder("XDG_CONFIG_HOME", ".config"),
                     job.client);
}

std::string own_settings(const config& settings) {
  const char* variable = std::getenv("MEMACTOR_TOKEN");
  const auto token = settings.remote.token.value_or(variable != nullptr ? variable : "");
  // A JSON string is a YAML string too.
  auto text = fmt::format("store: {}\n", write_json(boost::json::value(settings.store)));
  if (!token.empty() && settings.store.starts_with("http")) {
    text += fmt::format("remote:\n  token: {}\n", write_json(boost::json::value(token)));
  }
  return text;
}

program_words program_for(const install_job& job) {
  if (job.removes) {
    return {};
  }
  if (job.settings.store == ":memory:") {
    invalid("each hook is a process of its own, so the store cannot be :memory:");
  }
  program_words words{fs::read_symlink("/proc/self/exe")};
  words.insert(words.end(), job.flags.begin(), job.flags.end());
  const auto& store = job.settings.store;
  if (needs_own_settings(job)) {
    words.insert(words.end(), {"--config", own_settings_file(job)});
  } else if (job.pins_store) {
    words.insert(words.end(),
                 {"--store", is_file_store(store) ? fs::absolute(store).string() : store});
  }
  return words;
}

std::string with_plugin(const std::string& text, const program_words& program) {
  constexpr std::string_view start = "const command = [";
  if (!text.empty() && text.find(start) == std::string::npos) {
    invalid("it is not memactor's plugin; move it away first");
  }
  std::string plugin(opencode_plugin());
  const auto at = plugin.find(fmt::format("\n{}", start)) + 1;
  plugin.replace(at, plugin.find('\n', at) - at,
                 fmt::format("const command = {};",
                             write_json(boost::json::array(program.begin(), program.end()))));
  return program.empty() ? "" : plugin;
}

std::vector<file_edit> edits_for(const install_job& job, const program_words& program) {
  using detail::user_folder;
  const auto hooks = [&](const std::string& text) { return with_hooks(text, job.client, program); };
  std::vector<file_edit> edits;
  if (job.removes || needs_own_settings(job)) {
    edits.push_back(
        {own_settings_file(job), "the store's address and token",
         [&](const std::string&) { return job.removes ? "" : own_settings(job.settings); }});
  }
  if (job.client == "claude-code") {
    edits.push_back(
        {user_folder("CLAUDE_CONFIG_DIR", ".claude") + "/settings.json", "hooks", hooks});
    edits.push_back({fs::path(user_folder("CLAUDE_CONFIG_DIR", "")) / ".claude.json", "MCP server",
                     [&](const std::string& text) { return with_json_server(text, program); }});
  } else if (job.client == "codex") {
    const fs::path home = user_folder("CODEX_HOME", ".codex");
    edits.push_back({home / "hooks.json", "hooks", hooks});
    edits.push_back({home / "config.toml", "MCP server",
                     [&](const std::string& text) { return with_toml_server(text, program); }});
  } else {
    edits.push_back({user_folder("XDG_CONFIG_HOME", ".config") + "/opencode/plugins/memactor.js",
                     "plugin",
                     [&](const std::string& text) { return with_plugin(text, program); }});
  }
  return edits;
}

void plan(file_edit& file) {
  constexpr std::size_t max_settings_bytes = 64U << 20U;
  try {
    file.before = fs::exists(file.path) ? text_of_file(file.path, max_settings_bytes) : "";
    file.after = file.edit(file.before);
  } catch (const failure& refused) {
    fail(refused.problem().code, "{}: {} (nothing was changed)", file.path.string(),
         refused.what());
  }
}

/// The text with the byte order mark and the line ends that the file has now.
std::string as_it_was_saved(const fs::path& path, std::string text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  std::string first_line;
  std::getline(std::ifstream(path, std::ios::binary), first_line);
  if (first_line.ends_with('\r')) {
    RE2::GlobalReplace(&text, "\n", "\r\n");
  }
  return first_line.starts_with(mark) ? std::string(mark) + text : text;
}

void carry_out(const file_edit& file) {
  if (!file.after.empty()) {
    replace_file(file.path, as_it_was_saved(file.path, file.after));
  } else if (fs::is_symlink(file.path)) {
    replace_file(file.path, file.path.extension() == ".json" ? "{}\n" : "");
  } else {
    fs::remove(file.path);
  }
}

std::string_view change_in(const file_edit& file, bool removes) {
  if (file.after == file.before) {
    return "none";
  }
  return removes ? "remove" : "write";
}

} // namespace

boost::json::object install_client(const install_job& job) {
  const auto program = program_for(job);
  auto edits = edits_for(job, program);
  std::ranges::for_each(edits, plan);
  boost::json::array files;
  for (const auto& file : edits) {
    if (file.after != file.before && !job.dry_run) {
      carry_out(file);
    }
    if (!file.before.empty() || !file.after.empty()) {
      files.push_back(boost::json::object{{"change", change_in(file, job.removes)},
                                          {"what", file.holds},
                                          {"file", file.path.string()}});
    }
  }
  boost::json::object reply{{"files", std::move(files)}};
  if (!job.removes) {
    reply["command"] = boost::json::array(program.begin(), program.end());
  }
  if (job.dry_run) {
    reply["next"] = "This was a dry run, so nothing was changed.";
  } else if (job.removes) {
    reply["next"] = "The stored memory is untouched.";
  } else {
    reply["next"] =
        job.client == "codex"
            ? "Start Codex and approve the hooks in /hooks. Until then it does not run them."
            : "Start a new session of the client.";
  }
  return reply;
}

} // namespace memactor::frontend
