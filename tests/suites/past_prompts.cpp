#define CAF_SUITE past_prompts

// The fixture replays each prompt at once. These replay them later, and explain them.

#include "tests/support/chat.hpp"

#include <fstream>

namespace {

struct debugger : chat {
  /// Takes the turns as a client does that keeps the last prompt.
  void converse(const json::array& messages, int budget, std::string_view more = "{}") {
    json::array held;
    for (std::size_t index = 0; index < messages.size(); ++index) {
      held.push_back(messages[index]);
      if (index + 1 == messages.size() || messages[index + 1].at("role") == "assistant") {
        given.push_back(sync(held, budget, more));
        held = given.back().at("messages").as_array();
      }
    }
  }

  replay_prompt_reply replayed(const json::object& prompt, call_options by = {}) {
    return must(memory().replay_prompt({.bank = "b",
                                        .prompt_id = text_of(prompt.at("prompt_id")),
                                        .explain = true,
                                        .call = std::move(by)}));
  }

  void check_all_after_restart() {
    restart();
    prompts_request request{.bank = "b", .session = "s"};
    std::size_t listed = 0;
    std::size_t same = 0;
    do {
      const auto page = must(memory().prompts(request));
      for (const auto& each : page.prompts) {
        const auto& original = given.at(listed++);
        same += each.prompt_id == text_of(original.at("prompt_id")) &&
                each.tokens == original.at("tokens").to_number<std::uint64_t>() &&
                is_replay_of(must(memory().replay_prompt({"b", each.prompt_id})), original);
      }
      request.page.cursor = page.cursor;
    } while (request.page.cursor);
    CAF_CHECK_EQUAL(same, given.size());
  }

  std::size_t commits() {
    return call("changes", R"({"from_start":true})").at("events").as_array().size();
  }

  static std::set<std::string> reasons_in(const json::value& left_out) {
    std::set<std::string> reasons;
    for (const auto& each : left_out.as_array()) {
      reasons.insert(text_of(each.at("reason")));
    }
    return reasons;
  }

  json::array lines_of(std::string_view set, std::string_view file) {
    std::ifstream lines(data_folder(set) / file);
    json::array values;
    for (std::string line; std::getline(lines, line);) {
      values.push_back(must(parse_json(line)));
    }
    return values;
  }

  std::vector<json::object> given;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(past_prompt_tests, debugger)

CAF_TEST(a prompt that only grows costs no commit of its own) {
  json::array list;
  for (int turn = 0; turn < 12; turn += 2) {
    list.push_back(
        with(R"({"role":"user","content":[{"type":"text","text":$}]})", std::to_string(turn)));
    auto marked = list;
    marked.back().at("content").at(0).as_object()["cache_control"] = {{"type", "ephemeral"}};
    const auto options =
        with(R"({"format":"anthropic","system":$})", fmt::format("It is {} o'clock.", turn / 4));
    given.push_back(sync(marked, 5000 + turn, write_json(options)));
    list.push_back(model_says("yes"));
  }
  CAF_CHECK_EQUAL(commits(), given.size());
  CAF_CHECK(call("status").at("seq") == given.back().at("seq"));
  check_all_after_restart();
}

CAF_TEST(a repeated turn is the same prompt and a read is not listed) {
  const auto first = sync(numbered_turns(0, 3));
  CAF_CHECK(sync(numbered_turns(0, 3)).at("prompt_id") == first.at("prompt_id"));
  add(numbered_turns(3, 5));
  const auto read = prompt(2000);
  CAF_CHECK_EQUAL(commits(), 2U);
  add(numbered_turns(5, 7));
  restart();
  CAF_CHECK(is_replay_of(replayed(read), read));
  CHECK_JSON(pluck(call("prompts", R"({"session":"s"})").at("prompts"), "/budget"), "[100000]");
}

CAF_TEST(folded prompts replay after their turns are revised and rolled back) {
  call("set_fact", R"({"subject":"Kim","name":"job","value":"pilot"})");
  note("The topic t20 is the harbour");
  converse(numbered_turns(0, 61), 700, R"({"recall":{},"facts":["Kim"],"facts_in":"system"})");
  call("set_fact", R"({"subject":"Kim","name":"job","value":"cook"})");
  call("revise", R"({"id":$,"content":"changed"})", given[25].at("ids").at(0));
  call("rollback", R"({"transaction":$})", given[10].at("transaction"));
  check_all_after_restart();
  const auto newest = call("prompts", R"({"session":"s","order":"newest","limit":1})");
  CAF_CHECK(newest.at("prompts").at(0).at("prompt_id") == given.back().at("prompt_id"));
}

CAF_TEST(erasure reaches every replay and leaves the rest) {
  const auto secret = note("the zebra code is zq81731 for the harbour");
  const auto other =
      call("save_note", R"({"bank":"other","content":"the zebra lives in zq99102"})");
  note("the zebra eats hay at the harbour");
  sync(json::array(1, user_says("Where is the zebra, and what of the harbour?")), 3000,
       R"({"recall":{"banks":["b","other"],"min_score":0}})");
  given.push_back(prompt(3000, R"({"recall":{"banks":["b","other"],"min_score":0}})"));
  CHECK_HAS(write_json(given[0]), "zq81731");
  CHECK_HAS(write_json(given[0]), "zq99102");
  call("forget", R"({"ids":[$]})", secret);
  call("forget", R"({"bank":"other","ids":$})", other.at("ids"));
  const auto again = replayed(given[0]);
  const auto text = write_json(again.messages);
  CAF_CHECK(!again.exact && again.warnings.size() == 1);
  CHECK_LACKS(text, "zq");
  CHECK_HAS(text, "Where is the zebra");
  CHECK_HAS(text, "eats hay");
  CHECK_LACKS(stored_bytes(), "zq81731");
  CHECK_LACKS(stored_bytes(), "zq99102");
}

CAF_TEST(an erased turn leaves the summaries that were made from it) {
  auto turns = numbered_turns(0, 41);
  turns[3] = model_says("We decided to use the code zq55120 for the launch.");
  converse(turns, 700);
  CHECK_HAS(write_json(given[10].at("messages")), "zq55120");
  call("forget", R"({"matching":{"pattern":"zq55120"}})");
  for (const auto& each : given) {
    const auto again = replayed(each);
    CHECK_LACKS(write_json(again.messages), "zq55120");
    CAF_CHECK(again.messages.back() == each.at("messages").as_array().back());
  }
  call("forget", R"({"session":"s"})");
  CHECK_HAS(error_of("replay_prompt", R"({"prompt_id":$})", given[0].at("prompt_id")), "not_found");
  CHECK_JSON(call("prompts", R"({"session":"s"})").at("prompts"), "[]");
}

CAF_TEST(a prompt keeps no second copy of the text) {
  std::string output;
  for (int line = 0; line < 3000; ++line) {
    output += fmt::format("line {} has the checksum {}\n", line,
                          std::hash<std::string>()(std::to_string(line)));
  }
  add({user_says("run"), model_calls({"a"}), tool_says("a", output)});
  const auto cut = prompt(20'000);
  CAF_CHECK_GREATER(write_json(cut.at("messages")).size(), 1500U);
  restart();
  CAF_CHECK(std::stoi(sql("SELECT length(payload) FROM records WHERE seq = 4")) < 600);
  CAF_CHECK(is_replay_of(replayed(cut), cut));
}

CAF_TEST(a replay holds only what its caller may see) {
  call("grant", R"({"grantee":"ann","role":"read"})");
  call("save_note", R"({"bank":"other","content":"the zebra lives in zq99102"})");
  add(json::array(1, user_says("the pay is zq777")), R"({"sensitivity":"restricted"})");
  const auto owners = sync({model_says("yes"), user_says("and the zebra?")}, 3000,
                           R"({"mode":"append","recall":{"banks":["other"]}})");
  CHECK_HAS(write_json(owners), "zq99102");
  const auto hers = replayed(owners, {.agent = "ann"});
  CHECK_LACKS(write_json(to_json(hers)), "zq");
  CHECK_HAS(write_json(hers.messages), "and the zebra?");
  CAF_CHECK(!hers.exact);
  CHECK_JSON(call("prompts", R"({"session":"s","agent":"ann"})").at("prompts"), "[]");
}

CAF_TEST(each omission has its reason then and afterwards) {
  const auto ids = add(numbered_turns(0, 30));
  add(json::array(1, user_says("secret")), R"({"sensitivity":"confidential"})");
  add(json::array(1, model_says("rumour")), R"({"trust":"external"})");
  add(json::array(1, user_says("brief")), R"({"expires_at":1})");
  const auto old = add({model_says("wrong"), user_says("next")});
  call("revise", R"({"id":$,"content":"next, please"})", old.at(1));
  call("retract", R"({"ids":[$]})", old.at(0));
  call("forget", R"({"ids":[$]})", ids.at(1));
  const auto* options =
      R"({"explain":true,"max_sensitivity":"internal","min_trust":"inferred","policy":"fifo"})";
  const auto dropped = prompt(500, options);
  CAF_CHECK(reasons_in(dropped.at("left_out")) ==
            std::set<std::string>({"over_budget", "too_sensitive", "filtered", "expired",
                                   "superseded", "retracted", "erased"}));
  CAF_CHECK_EQUAL(dropped.at("left_out").as_array().size() + dropped.at("kept").as_array().size(),
                  36U);
  compact(700);
  const auto folded = prompt(700, R"({"explain":true})");
  CAF_CHECK(reasons_in(folded.at("left_out")).contains("summarised"));
  CAF_CHECK(!reasons_in(folded.at("left_out")).contains("over_budget"));
  restart();
  for (const auto* each : {&dropped, &folded}) {
    CAF_CHECK(to_json(replayed(*each)).at("left_out") == each->at("left_out"));
  }
  CAF_CHECK(!prompt(700).contains("left_out"));
  const auto packed = call("context", R"({"budget":200,"explain":true})");
  CAF_CHECK(packed.at("omitted") == packed.at("left_out").as_array().size());
}

CAF_TEST(a turn whose prompt did not fit is no prompt) {
  CHECK_HAS(error_of("sync", R"({"session":"s","budget":60,"policy":"none","messages":$})",
                     numbered_turns(0, 5)),
            "too_large");
  CHECK_JSON(call("prompts", R"({"session":"s"})").at("prompts"), "[]");
  const auto bank = text_of(call("list").at("items").at(0).at("id")).substr(0, 10);
  for (const auto* rest :
       {"", "-p", "-p0", "-p1", "-p99", "-q", "-qzz", "-q0109000000000000", "-q0105000a01000000"}) {
    CHECK_HAS(error_of("replay_prompt", R"({"prompt_id":$})", bank + rest), "not_found");
  }
}

CAF_TEST(every prompt of the chained airline runs replays) {
  replays_every_prompt = false;
  json::array chained;
  for (const auto& run : lines_of("tau-bench", "airline.jsonl")) {
    const auto& messages = run.at("messages").as_array();
    chained.insert(chained.end(), messages.begin() + (chained.empty() ? 0 : 1), messages.end());
  }
  converse(chained, 8000);
  check_all_after_restart();
}

CAF_TEST(every prompt of the coding session replays) {
  replays_every_prompt = false;
  converse(lines_of("coding-session", "messages.jsonl"), 16'000,
           R"({"format":"anthropic","recall":{}})");
  check_all_after_restart();
}

CAF_TEST_FIXTURE_SCOPE_END()
