// The tau-bench runs chained into one session: how much of each prompt a provider's cache could
// reuse, and how many ids of turns that have left the prompt are still in it.

#include "bench/bench.hpp"

#include <re2/re2.h>

#include <set>

namespace memactor::bench {
namespace {

namespace json = boost::json;

/// The user and reservation ids that the agent passed to a tool: those that the task turned on.
std::set<std::string> ids_used_in(const json::value& message) {
  static const RE2 pattern(R"re((?:user|reservation)_id\\":\s*\\"(\w+))re");
  const auto text =
      message.as_object().contains("tool_calls") ? write_json(message.at("tool_calls")) : "";
  std::set<std::string> ids;
  re2::StringPiece rest(text);
  for (std::string id; RE2::FindAndConsume(&rest, pattern, &id);) {
    ids.insert(id);
  }
  return ids;
}

struct share {
  double part = 0;
  double whole = 0;
  double per_cent() const { return 100 * part / whole; }
};

struct chained_run {
  share repeated;
  share recent_ids;
  share all_ids;
  double seconds = 0;
  double turns = 0;
};

chained_run replay_chained(const json::array& messages, std::uint64_t budget,
                           context_policy policy) {
  constexpr std::size_t recent_messages = 100;
  const auto memory = must(runtime::open({.store = fresh_path()}));
  sync_request request{.bank = "b",
                       .budget = budget,
                       .mode = sync_mode::append,
                       .prompt = {.policy = policy},
                       .filter = {.session = "s"}};
  std::vector<std::set<std::string>> used;
  json::array previous;
  chained_run run;
  for (std::size_t i = 0; i < messages.size(); ++i) {
    used.push_back(ids_used_in(messages[i]));
    request.given.messages.push_back(messages[i]);
    if (i + 1 < messages.size() && messages[i + 1].at("role") != "assistant") {
      continue;
    }
    context_reply prompt;
    run.seconds += seconds_for([&] { prompt = must(memory.sync(request)).prompt; });
    request.given.messages.clear();
    bool same = true;
    for (std::size_t place = 0; place < prompt.messages.size(); ++place) {
      same = same && place < previous.size() && previous[place] == prompt.messages[place];
      const auto tokens = static_cast<double>(estimate_tokens(write_json(prompt.messages[place])));
      run.repeated.part += same ? tokens : 0;
      run.repeated.whole += tokens;
    }
    previous = prompt.messages;
    if (static_cast<int>(++run.turns) % 10 != 0) {
      continue;
    }
    const auto text = write_json(prompt.messages);
    const auto gone = used.size() - prompt.kept.size();
    for (auto [tally, first] :
         {std::pair(&run.all_ids, std::size_t{0}),
          std::pair(&run.recent_ids, gone - std::min(gone, recent_messages))}) {
      std::set<std::string> ids;
      for (auto place = first; place < gone; ++place) {
        ids.insert(used[place].begin(), used[place].end());
      }
      tally->whole += static_cast<double>(ids.size());
      tally->part += static_cast<double>(std::ranges::count_if(
          ids, [&](const std::string& id) { return text.find(id) != std::string::npos; }));
    }
  }
  return run;
}

} // namespace

void conversations() {
  const auto folder = data_folder("tau-bench");
  if (!folder) {
    return;
  }
  json::array messages;
  for (const auto& run : read_json_lines(*folder / "airline.jsonl")) {
    const auto& own = run.at("messages").as_array();
    messages.insert(messages.end(), own.begin() + (messages.empty() ? 0 : 1), own.end());
  }
  fmt::print("{:<8}{:<12}{:>16}{:>18}{:>14}{:>12}\n", "budget", "policy", "prefix repeated",
             "ids, last 100 out", "ids, all out", "ms a sync");
  for (const std::uint64_t budget : {4000, 16'000}) {
    for (const auto policy : {context_policy::fifo, context_policy::dag}) {
      const auto run = replay_chained(messages, budget, policy);
      fmt::print("{:<8}{:<12}{:>15.1f}%{:>17.1f}%{:>13.1f}%{:>12.2f}\n", budget,
                 policy == context_policy::dag ? "dag" : "truncation", run.repeated.per_cent(),
                 run.recent_ids.per_cent(), run.all_ids.per_cent(), 1000 * run.seconds / run.turns);
      if (budget == 16'000 && policy == context_policy::dag) {
        judge("per cent of prompt tokens that repeat the last prompt's prefix",
              run.repeated.per_cent(), 90);
      }
    }
  }
}

} // namespace memactor::bench
