#define CAF_SUITE replay

// Real agent runs, replayed turn by turn.

#include "tests/support/chat.hpp"

#include <fstream>

namespace {

struct airline : chat {
  airline() {
    settings.store = ":memory:";
    std::ifstream lines(data_folder("tau-bench") / "airline.jsonl");
    for (std::string line; std::getline(lines, line);) {
      runs.push_back(must(parse_json(line)).at("messages").as_array());
    }
    CAF_REQUIRE_EQUAL(runs.size(), 200U);
  }

  /// Before each model turn the client sends its whole history, or else the last prompt and what is
  /// new.
  void replay(const json::array& messages, int budget, const std::string& session,
              bool sends_history) {
    const auto options = write_json(with(R"({"session":$})", session));
    json::array held;
    json::object reply;
    for (std::size_t i = 0; i < messages.size(); ++i) {
      held.push_back(messages[i]);
      if (i + 1 == messages.size() || messages[i + 1].at("role") == "assistant") {
        reply = sync(held, budget, options);
        held = sends_history ? held : reply.at("messages").as_array();
      }
    }
    CAF_CHECK(history(options) == messages);
    call("compact", R"({"session":$,"budget":$})", session, budget);
    reply = prompt(budget, options);
    json::array recovered;
    for (const auto& [seq, original] : originals(reply)) {
      recovered.push_back(original.message.value());
    }
    CAF_CHECK(recovered == messages && reply.at("omitted") == 0);
  }

  std::vector<json::array> runs;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(replay_tests, airline)

CAF_TEST(each run alone) {
  for (const int budget : {4000, 16'000}) {
    for (std::size_t run = 0; run < runs.size(); ++run) {
      replay(runs[run], budget, fmt::format("{} at {}", run, budget), run % 2 == 0);
    }
  }
}

CAF_TEST(all runs chained into one session) {
  json::array chained(1, runs[0][0]);
  for (const auto& run : runs) {
    chained.insert(chained.end(), run.begin() + 1, run.end());
  }
  for (const int budget : {4000, 16'000}) {
    replay(chained, budget, std::to_string(budget), false);
  }
}

CAF_TEST_FIXTURE_SCOPE_END()
