#include "frontends/agents/hook.hpp"

#include "core/base/user_folder.hpp"
#include "frontends/agents/brief.hpp"
#include "frontends/agents/private_file.hpp"
#include "frontends/agents/recorder.hpp"
#include "frontends/agents/reminder.hpp"
#include "frontends/cli/render.hpp"
#include "frontends/cli/terminal.hpp"
#include "frontends/support.hpp"
#include "frontends/transfer/text_input.hpp"
#include <condition_variable>
#include <csignal>
#include <memactor/secrets.hpp>
#include <mutex>
#include <set>
#include <thread>

namespace memactor::frontend {

namespace {

constexpr auto hook_deadline = std::chrono::seconds(4);
constexpr std::uint64_t hook_call_timeout_ms = 3000;
constexpr std::size_t max_event_bytes = 16U << 20U;

std::filesystem::path hook_failure_file() {
  return detail::user_folder("XDG_STATE_HOME", ".local/state") + "/memactor/hook-failure.json";
}

/// Ends the process if it is still there at the deadline, be it waiting for input, a lock or a
/// server.
std::jthread start_watchdog(const std::string& client) {
  return std::jthread([client](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, hook_deadline, [] { return false; });
    if (!stop.stop_requested()) {
      note_hook_failure(client, "",
                        fmt::format("it was stopped after {} seconds", hook_deadline.count()));
      std::_Exit(0);
    }
  });
}

void give_context(const hook_event& event, const std::string& text) {
  if (!text.empty()) {
    const boost::json::object output{
        {"hookEventName", event.name},
        {"additionalContext", unwrap(mask_secrets(boost::json::value(text)))}};
    print(write_json(boost::json::object{{"hookSpecificOutput", output}}) + '\n');
  }
}

void answer_event(const runtime& memory, const hook_event& event) {
  if (event.name == "SessionStart") {
    give_context(event, brief_for(memory, event));
    if (text_in(event.fields, "source") == "compact") {
      mark_compaction(memory, event);
    }
    return;
  }
  reminder given;
  if (event.name == "UserPromptSubmit") {
    try {
      given = reminder_for(memory, event);
      give_context(event, given.text);
    } catch (const failure& refused) {
      // The prompt is still worth keeping.
      note_hook_failure(event.client, event.name, refused.what());
    }
  }
  record_event(memory, event, given.ids);
}

void handle_event(hook_event& event, const std::function<config()>& load_settings) {
  static const std::set<std::string> handled{"SessionStart", "UserPromptSubmit",
                                             "PostToolUse",  "PostToolUseFailure",
                                             "Stop",         "SubagentStop"};
  auto given = unwrap(parse_json(without_half_pairs(text_of_file("-", max_event_bytes))));
  event.name = text_in(given, "hook_event_name");
  event.session = text_in(given, "session_id");
  if (event.name.empty() || event.session.empty()) {
    invalid("an event needs a 'hook_event_name' and a 'session_id'");
  }
  if (!handled.contains(event.name)) {
    return;
  }
  const auto folder = text_in(given, "cwd");
  event.folder =
      folder.empty() ? std::filesystem::current_path() : std::filesystem::absolute(folder);

  auto settings = load_settings();
  settings.exits_after_close = true;
  settings.cluster.listen.reset();
  settings.lifecycle.sweep_interval_seconds = 0;
  settings.limits.timeout_ms = std::min(settings.limits.timeout_ms, hook_call_timeout_ms);
  const auto memory = unwrap(runtime::open(std::move(settings)));
  event.place = project_of(memory, event.folder);
  if (event.name == "UserPromptSubmit") {
    // The bank wakes while the patterns for secrets are compiled.
    memory.list({.bank = event.place.bank, .page = {.limit = 1}}, [](const auto&) {});
  }
  event.fields = unwrap(mask_secrets(std::move(given), memory.settings().secrets));
  answer_event(memory, event);
}

} // namespace

int run_hook(const std::string& client, const std::function<config()>& settings) {
  std::signal(SIGPIPE, SIG_IGN);
  hook_event event{.client = client};
  try {
    const auto watchdog = start_watchdog(client);
    handle_event(event, settings);
  } catch (const std::exception& problem) {
    note_hook_failure(client, event.name, problem.what());
  }
  return 0;
}

void note_hook_failure(std::string_view client, std::string_view event,
                       std::string_view message) noexcept {
  constexpr std::size_t max_message_bytes = 500;
  try {
    const boost::json::object fields{{"time", format_time(system_now())},
                                     {"client", harmless(client)},
                                     {"event", harmless(event.substr(0, max_message_bytes))},
                                     {"message", harmless(message.substr(0, max_message_bytes))}};
    replace_file(hook_failure_file(), write_json(unwrap(mask_secrets(fields))));
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "memactor: %s\n", problem.what());
  }
}

boost::json::value last_hook_failure() {
  if (std::error_code missing; !std::filesystem::is_regular_file(hook_failure_file(), missing)) {
    return nullptr;
  }
  auto kept = parse_json(text_of_file(hook_failure_file(), max_event_bytes));
  return kept ? *std::move(kept) : nullptr;
}

} // namespace memactor::frontend
