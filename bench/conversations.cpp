// What a prompt still holds of a long session, and how much of it a provider's cache could reuse.

#include "bench/bench.hpp"

#include <re2/re2.h>

#include <map>
#include <set>

namespace memactor::bench {
namespace {

namespace json = boost::json;
using frontend::member;

struct share {
  double part = 0;
  double whole = 0;

  void count(bool holds) {
    part += holds ? 1 : 0;
    whole += 1;
  }
  double per_cent() const { return 100 * part / whole; }
};

std::string_view policy_name(context_policy policy) {
  return policy == context_policy::dag ? "dag" : "truncation";
}

/// Every string within a value, as a model would read it.
void append_text(const json::value& value, std::string& text) {
  if (const auto* string = value.if_string()) {
    text += *string;
    text += '\n';
  } else if (const auto* list = value.if_array()) {
    for (const auto& element : *list) {
      append_text(element, text);
    }
  } else if (const auto* object = value.if_object()) {
    for (const auto& each : *object) {
      append_text(each.value(), text);
    }
  }
}

std::string text_in(const json::value& value) {
  std::string text;
  append_text(value, text);
  return text;
}

std::set<std::string> matches_in(const std::string& text, const RE2& pattern) {
  std::set<std::string> found;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) {
    found.insert(match);
  }
  return found;
}

struct replay_figures {
  /// Of the prompts' tokens, those in leading messages that equal the previous prompt's.
  share repeated;
  share budget_used;
  double seconds = 0;
  double turns = 0;
};

/// Syncs before each of the model's turns, sending back the last prompt with what is new. `look`
/// gets each prompt, and the place of the message that the model then wrote.
replay_figures replay(const json::array& messages, message_format format, std::uint64_t budget,
                      context_policy policy,
                      const std::function<void(const context_reply&, std::size_t)>& look) {
  const auto memory = unwrap(runtime::open({.store = fresh_path()}));
  sync_request request{.bank = "b",
                       .budget = budget,
                       .prompt = {.format = format, .policy = policy},
                       .filter = {.session = "s"}};
  json::array previous;
  replay_figures figures;
  for (std::size_t next = 1; next < messages.size(); ++next) {
    request.given.messages.push_back(messages[next - 1]);
    if (messages[next].at("role") != "assistant") {
      continue;
    }
    context_reply prompt;
    figures.seconds += seconds_for([&] { prompt = unwrap(memory.sync(request)).prompt; });
    ++figures.turns;
    bool same = true;
    for (std::size_t place = 0; place < prompt.messages.size(); ++place) {
      same = same && place < previous.size() && previous[place] == prompt.messages[place];
      const auto tokens = static_cast<double>(estimate_tokens(write_json(prompt.messages[place])));
      figures.repeated.part += same ? tokens : 0;
      figures.repeated.whole += tokens;
    }
    figures.budget_used.part += static_cast<double>(prompt.tokens);
    figures.budget_used.whole += static_cast<double>(budget);
    look(prompt, next);
    request.given.messages = previous = prompt.messages;
  }
  return figures;
}

/// What the coding session's prompts hold of what came before them.
class coding_tally {
public:
  share instructions;
  share files;
  share needed;

  explicit coding_tally(const json::array& messages) : messages_(messages) {}

  void look(const context_reply& prompt, std::size_t next) {
    constexpr std::size_t first_measured = 150;
    for (; read_ < next; ++read_) {
      take_in(messages_[read_]);
    }
    if (next < first_measured) {
      return;
    }
    const auto text = text_in(prompt.messages);
    const auto holds = [&](const std::string& part) {
      return text.find(part) != std::string::npos;
    };
    for (const auto& instruction : instructions_) {
      instructions.count(holds(instruction));
    }
    for (const auto& file : files_) {
      files.count(holds(file));
    }
    std::string arguments;
    for (const auto& block : messages_[next].at("content").as_array()) {
      append_text(member(block, "input"), arguments);
    }
    for (const auto& name : names_in(arguments)) {
      if (names_.contains(name)) {
        needed.count(holds(name));
      }
    }
  }

private:
  static std::set<std::string> names_in(const std::string& text) {
    static const RE2 name(
        R"(([\w.~-]+(?:/[\w.-]*\w)+|\b[a-z]+[A-Z]\w*|\b[a-z0-9]+(?:_[a-z0-9]+)+\b))");
    return matches_in(text, name);
  }

  void take_in(const json::value& message) {
    constexpr std::size_t max_instruction_bytes = 600;
    names_.merge(names_in(text_in(message)));
    for (const auto& block : message.at("content").as_array()) {
      const auto* said = member(block, "text").if_string();
      if (message.at("role") == "user" && said != nullptr &&
          said->size() <= max_instruction_bytes) {
        instructions_.emplace_back(*said);
      }
      const auto& tool = member(block, "name");
      if (const auto* path = member(member(block, "input"), "path").if_string();
          path != nullptr && (tool == "edit" || tool == "write")) {
        files_.insert(std::filesystem::path(std::string(*path)).filename());
      }
    }
  }

  const json::array& messages_;
  std::size_t read_ = 0;
  std::vector<std::string> instructions_;
  std::set<std::string> files_;
  std::set<std::string> names_;
};

void measure_coding_session(const std::filesystem::path& folder) {
  const auto lines = read_json_lines(folder / "messages.jsonl");
  const json::array messages(lines.begin(), lines.end());
  fmt::print("The coding session\n{:<8}{:<12}{:>14}{:>8}{:>8}{:>17}{:>13}{:>11}\n", "budget",
             "policy", "instructions", "files", "needed", "prefix repeated", "budget used",
             "ms a sync");
  for (const std::uint64_t budget : {8000, 16'000, 32'000}) {
    for (const auto policy : {context_policy::fifo, context_policy::dag}) {
      coding_tally held(messages);
      const auto run = replay(messages, message_format::anthropic, budget, policy,
                              std::bind_front(&coding_tally::look, &held));
      fmt::print("{:<8}{:<12}{:>13.1f}%{:>7.1f}%{:>7.1f}%{:>16.1f}%{:>12.1f}%{:>11.2f}\n", budget,
                 policy_name(policy), held.instructions.per_cent(), held.files.per_cent(),
                 held.needed.per_cent(), run.repeated.per_cent(), run.budget_used.per_cent(),
                 1000 * run.seconds / run.turns);
      if (budget == 16'000 && policy == context_policy::dag) {
        judge("per cent of instructions", held.instructions.per_cent(), 95);
        judge("per cent of files", held.files.per_cent(), 95);
        judge("per cent of needed names", held.needed.per_cent(), 92);
        judge("per cent of tokens that repeat the last prompt's prefix", run.repeated.per_cent(),
              90);
      }
    }
  }
}

/// Counts the run's successful actions that are no longer in its prompt as turns, and whether the
/// prompt still names their tool.
void count_actions(const runtime& memory, const std::string& session, const json::array& messages,
                   context_policy policy, share& actions) {
  constexpr std::uint64_t budget = 4000;
  static const RE2 acts("(?:book|cancel|update|send)_.*");
  const auto ids = unwrap(memory.add_messages(
                              {.bank = "b", .session = session, .given = {.messages = messages}}))
                       .ids;
  unwrap(memory.compact({.bank = "b", .budget = budget, .session = session, .policy = policy}));
  const auto prompt = unwrap(memory.context({.bank = "b",
                                             .budget = budget,
                                             .prompt = {.policy = policy},
                                             .filter = {.session = session}}));
  // The system prompt is the airline's policy, and might name a tool.
  const auto text = text_in(json::array(prompt.messages.begin() + 1, prompt.messages.end()));
  for (std::size_t place = 0; place < messages.size(); ++place) {
    const auto* name = member(messages[place], "name").if_string();
    if (name != nullptr && RE2::FullMatch(name->c_str(), acts) &&
        !messages[place].at("content").as_string().starts_with("Error") &&
        std::ranges::count(prompt.kept, ids.at(place)) == 0) {
      actions.count(text.find(name->c_str()) != std::string::npos);
    }
  }
}

void measure_actions(const std::vector<json::value>& runs) {
  fmt::print("tau-bench, each run compacted at 4,000\n{:<12}{:>16}{:>8}\n", "policy",
             "actions folded", "named");
  for (const auto policy : {context_policy::fifo, context_policy::dag}) {
    const auto memory = unwrap(runtime::open({.store = fresh_path()}));
    share actions;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      count_actions(memory, std::to_string(run), runs[run].at("messages").as_array(), policy,
                    actions);
    }
    fmt::print("{:<12}{:>16}{:>7.1f}%\n", policy_name(policy), actions.whole, actions.per_cent());
    if (policy == context_policy::dag) {
      judge("per cent of folded actions", actions.per_cent(), 95);
    }
  }
}

void measure_chained_runs(const std::vector<json::value>& runs) {
  json::array messages;
  for (const auto& run : runs) {
    const auto& own = run.at("messages").as_array();
    messages.insert(messages.end(), own.begin() + (messages.empty() ? 0 : 1), own.end());
  }
  fmt::print("tau-bench, all runs in one session\n{:<8}{:<12}{:>17}{:>13}{:>11}\n", "budget",
             "policy", "prefix repeated", "budget used", "ms a sync");
  for (const std::uint64_t budget : {4000, 16'000}) {
    for (const auto policy : {context_policy::fifo, context_policy::dag}) {
      const auto run = replay(messages, message_format::openai, budget, policy,
                              [](const context_reply&, std::size_t) {});
      fmt::print("{:<8}{:<12}{:>16.1f}%{:>12.1f}%{:>11.2f}\n", budget, policy_name(policy),
                 run.repeated.per_cent(), run.budget_used.per_cent(),
                 1000 * run.seconds / run.turns);
      if (budget == 16'000 && policy == context_policy::dag) {
        judge("per cent of tokens that repeat the last prompt's prefix", run.repeated.per_cent(),
              90);
      }
    }
  }
}

} // namespace

void conversations() {
  if (const auto folder = data_folder("coding-session")) {
    measure_coding_session(*folder);
  }
  if (const auto folder = data_folder("tau-bench")) {
    const auto runs = read_json_lines(*folder / "airline.jsonl");
    measure_actions(runs);
    measure_chained_runs(runs);
  }
}

} // namespace memactor::bench
