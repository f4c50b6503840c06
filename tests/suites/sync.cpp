#define CAF_SUITE sync

#include "tests/support/chat.hpp"

CAF_TEST_FIXTURE_SCOPE(sync_tests, chat)

CAF_TEST(only what is new is stored across a restart) {
  sync(numbered_turns(0, 3));
  restart();
  CAF_CHECK_EQUAL(sync(numbered_turns(0, 4)).at("ids").as_array().size(), 1U);
  CHECK_JSON(sync(numbered_turns(0, 4)).at("ids"), "[]");
  sync(numbered_turns(4, 6));
  CAF_CHECK(history() == numbered_turns(0, 6));
  CHECK_JSON(pluck(call("list", R"({"limit":2})").at("items"), "/trust"), R"(["user","inferred"])");
  sync(numbered_turns(0, 1), 9999, R"({"mode":"append"})");
  CAF_CHECK_EQUAL(history().size(), 7U);
}

CAF_TEST(a returned prompt is recognised in every format) {
  for (const auto& format : all_formats) {
    const auto options = write_json(with(R"({"session":$,"format":$})", format, format));
    add(numbered_turns(0, 60), write_json(with(R"({"session":$})", format)));
    call("compact", R"({"budget":1000})");
    auto messages = prompt(1000, options).at("messages").as_array();
    CHECK_HAS(write_json(messages), "<summary");
    restart();
    messages.push_back(format == "gemini" ? with(R"({"role":"user","parts":[{"text":"new"}]})")
                                          : user_says("new"));
    CAF_CHECK_EQUAL(sync(messages, 1000, options).at("ids").as_array().size(), 1U);
    CAF_CHECK_EQUAL(history(options).size(), 61U);
    CHECK_LACKS(write_json(history(options)), "<summary");
  }
}

CAF_TEST(an edit makes a new branch and the old one stays readable) {
  const auto old = sync(numbered_turns(0, 4));
  auto edited = numbered_turns(0, 2);
  edited.push_back(user_says("I meant something else"));
  sync(edited);
  CAF_CHECK(history() == edited);
  CAF_CHECK(history(write_json(with(R"({"at":$})", old.at("seq")))) == numbered_turns(0, 4));
  const auto shorter = sync(numbered_turns(0, 1), 9999, R"({"mode":"full"})");
  CAF_CHECK(history() == numbered_turns(0, 1));
  call("rollback", R"({"transaction":$})", shorter.at("transaction"));
  CAF_CHECK(history() == edited);
}

CAF_TEST(another authors messages are not dropped) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  sync(numbered_turns(0, 3));
  CHECK_HAS(error_of("sync", R"({"agent":"ann","session":"s","budget":999,"messages":[$,$]})",
                     numbered_turn(0), model_says("mine")),
            "conflict");
  CAF_CHECK(history() == numbered_turns(0, 3));
}

CAF_TEST(a changed system prompt is no edit) {
  auto messages = numbered_turns(0, 2);
  messages.insert(messages.begin(), with(R"({"role":"system","content":"It is Monday."})"));
  sync(messages);
  messages[0].at("content") = "It is Tuesday.";
  messages.push_back(numbered_turn(2));
  const auto reply = sync(messages);
  CAF_CHECK(reply.at("messages") == messages && history() == messages);
  CAF_CHECK_EQUAL(reply.at("ids").as_array().size(), 2U);
}

CAF_TEST(an erased place matches whatever is sent there and stays gone) {
  for (int place = 0; place < 3; ++place) {
    const auto options = write_json(with(R"({"session":$})", std::to_string(place)));
    auto messages = numbered_turns(0, 3);
    messages[place] = numbered_turn(place, "zqx ");
    call("forget", R"({"ids":[$]})", sync(messages, 9999, options).at("ids").at(place));
    prompt(9999, options);
    messages.push_back(numbered_turn(3));
    CAF_CHECK_EQUAL(sync(messages, 9999, options).at("ids").as_array().size(), 1U);
    // A list that leaves the place out aligns as well.
    auto without = history(options);
    without.push_back(numbered_turn(4));
    sync(without, 9999, options);
    CAF_CHECK(history(options) == without && without.size() == 4);
    CHECK_LACKS(stored_bytes(), "zqx");
  }
}

CAF_TEST(with every turn gone an ambiguous list is refused and not swallowed) {
  call("rollback", R"({"transaction":$})", sync(numbered_turns(0, 1)).at("transaction"));
  CHECK_HAS(error_of("sync", R"({"session":"s","budget":999,"messages":[$]})", user_says("new")),
            "give 'mode'");
  sync(json::array(1, user_says("new")), 999, R"({"mode":"append"})");
  CAF_CHECK_EQUAL(history().size(), 1U);
}

CAF_TEST(forgetting an added fact doubles no turn) {
  const auto id = call("set_fact", R"({"subject":"kim","name":"city","value":"Oslo"})").at("id");
  auto messages = sync(numbered_turns(0, 1), 999, R"({"facts":["kim"]})").at("messages").as_array();
  call("forget", R"({"ids":[$]})", id);
  messages.insert(messages.end(), {numbered_turn(1), numbered_turn(2)});
  sync(messages);
  CAF_CHECK(history() == numbered_turns(0, 3));
}

CAF_TEST(a history that was read in another format aligns) {
  sync({user_says("a"), model_calls({"x"}), tool_says("x", "result"), model_says("b")});
  for (const auto& format : all_formats) {
    const auto options = write_json(with(R"({"format":$})", format));
    CHECK_JSON(sync(history(options), 9999, options).at("ids"), "[]");
  }
}

CAF_TEST(another authors system prompt is not replaced) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  sync(numbered_turns(0, 1), 999, R"({"system":"Mine."})");
  const auto hers = sync({}, 999, R"({"agent":"ann","system":"Hers."})");
  CHECK_JSON(hers.at("messages").at(0).at("content"), R"("Hers.")");
  CHECK_JSON(prompt(999).at("messages").at(0).at("content"), R"("Mine.")");
}

CAF_TEST(an old prompt still aligns) {
  add(numbered_turns(0, 40));
  compact(1000);
  auto messages = prompt(1000).at("messages").as_array();
  for (int turn = 40; turn < 140; ++turn) {
    messages.push_back(numbered_turn(turn));
    sync(messages, 1000);
  }
  CAF_CHECK(history() == numbered_turns(0, 140));
}

CAF_TEST(an older prompt that ends on an erased turn does not bring it back) {
  add(numbered_turns(0, 40));
  compact(1000);
  const auto last = add(json::array(1, numbered_turn(40, "zqx "))).at(0);
  auto messages = prompt(1000).at("messages").as_array();
  call("forget", R"({"ids":[$]})", last);
  prompt(1000);
  messages.push_back(numbered_turn(41));
  const auto reply = sync(messages, 1000);
  CAF_CHECK_EQUAL(reply.at("known").to_number<std::size_t>(), messages.size() - 1);
  CAF_CHECK_EQUAL(reply.at("ids").as_array().size(), 1U);
  CHECK_LACKS(stored_bytes(), "zqx");
}

CAF_TEST(an older prompt aligns where the newest ends early) {
  call("grant", R"({"grantee":"bob","role":"write"})");
  const json::array long_turn(1, user_says(repeated("word ", 1500)));
  // The newest prompt is explained without the long turn: as another's, or as filtered out.
  for (const auto& [author, newest] :
       {std::pair(R"({"agent":"bob"})", "{}"), std::pair("{}", R"({"tags":["x"]})")}) {
    const json::array opening{user_says("Hello?"), model_says("Hello.")};
    add(opening, R"({"tags":["x"]})");
    add(long_turn, author);
    auto messages = prompt(1500).at("messages").as_array();
    CAF_REQUIRE(extends(messages, opening));
    CHECK_HAS(write_json(messages), "<preview");
    prompt(50'000, newest);
    messages.insert(messages.end(), {numbered_turn(3), numbered_turn(4)});
    CAF_CHECK_EQUAL(sync(messages, 1500).at("ids").as_array().size(), 2U);
    CHECK_LACKS(write_json(history()), "<preview");
    call("forget", R"({"session":"s"})");
  }
}

CAF_TEST(racing syncs of one list store it once) {
  const auto other = must(runtime::open(settings));
  std::vector<std::future<result<sync_reply>>> racing;
  racing.reserve(8);
  for (int i = 0; i < 8; ++i) {
    racing.push_back((i % 2 == 0 ? other : memory())
                         .sync_async({.bank = "b",
                                      .budget = 9999,
                                      .given = {.messages = numbered_turns(0, 5)},
                                      .filter = {.session = "s"}}));
  }
  for (auto& each : racing) {
    CAF_CHECK(each.get().ok());
  }
  CAF_CHECK(history() == numbered_turns(0, 5));
}

CAF_TEST(a prompt only grows except at a few compactions) {
  json::value previous = json::array();
  int cuts = 0;
  for (int turn = 0; turn < 200; ++turn) {
    const auto reply = sync(numbered_turns(0, turn + 1), 4000);
    cuts += extends(reply.at("messages"), previous) ? 0 : 1;
    previous = reply.at("messages");
  }
  CAF_CHECK(cuts >= 3 && cuts <= 10);
  CAF_CHECK(history() == numbered_turns(0, 200));
}

CAF_TEST(a system prompt above an agents clearance is not replaced) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  const auto* hers = R"({"agent":"ann","session":"s","system":"Hers.","messages":[]})";
  add(numbered_turns(0, 1), R"({"system":"Secret.","sensitivity":"restricted"})");
  call("add_messages", hers);
  CHECK_LACKS(write_json(prompt(999, R"({"agent":"ann"})")), "Secret.");
  CHECK_HAS(write_json(prompt(999)), "Secret.");
  add({}, R"({"system":"Open."})");
  CAF_CHECK_EQUAL(error_of("add_messages", hers), "ok");
}

CAF_TEST_FIXTURE_SCOPE_END()
