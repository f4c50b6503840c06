#define CAF_SUITE erasure

// Erasure that finds everything: by selection, across banks, and in what clients send again.

#include "tests/support/chat.hpp"

namespace {

constexpr std::string_view card_text = "My card is zqx4111, please keep it for the next order.";

struct erasing : chat {
  std::size_t erased_by(std::string_view fields) {
    return call("forget", fields).at("erased").as_array().size();
  }

  bool holds(std::string_view text) { return stored_bytes().find(text) != std::string::npos; }

  /// Twelve turns, of which the seventh was stored and then erased.
  json::array history_with_erased_card(std::string_view session) {
    auto turns = numbered_turns(0, 12);
    turns[6] = user_says(card_text);
    sync(turns, 100'000, fmt::format(R"({{"session":"{}"}})", session));
    CAF_CHECK_EQUAL(erased_by(R"({"matching":{"pattern":"zqx4111"}})"), 1U);
    return turns;
  }

  std::string recall_tool(std::string_view query) {
    return text_of(
        call("run_tool", R"({"name":"memory_recall","arguments":{"query":$}})", query).at("text"));
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(erasure_tests, erasing)

CAF_TEST(an erased turn stays gone when the client edits or trims around it) {
  const std::vector<std::function<void(json::array&)>> changes{
      [](json::array& turns) { turns[3] = numbered_turn(3, "Edited. "); },
      [](json::array& turns) { turns[5] = numbered_turn(5, "Edited. "); },
      [](json::array& turns) { turns[7] = numbered_turn(7, "Edited. "); },
      [](json::array& turns) { turns.erase(turns.begin(), turns.begin() + 2); },
      [](json::array& turns) { turns.erase(turns.begin(), turns.begin() + 6); },
      [](json::array& turns) {
        turns[5] = numbered_turn(5, "Edited. ");
        turns.erase(turns.begin(), turns.begin() + 2);
      },
      [](json::array& turns) {
        turns[5] = numbered_turn(5, "Edited. ");
        turns[7] = numbered_turn(7, "Edited. ");
        turns.erase(turns.begin(), turns.begin() + 4);
      },
      [](json::array& turns) { turns.erase(turns.begin() + 2, turns.begin() + 4); },
      [](json::array& turns) {
        turns.insert(turns.begin() + 2, {user_says("a"), model_says("b")});
      }};
  for (std::size_t which = 0; which < changes.size(); ++which) {
    for (const std::string mode : {"auto", "full"}) {
      const auto session = fmt::format("{} {}", mode, which);
      const auto options = fmt::format(R"({{"session":"{}","mode":"{}"}})", session, mode);
      auto turns = history_with_erased_card(session);
      changes[which](turns);
      for (int next = 12; next < 14; ++next) {
        turns.push_back(numbered_turn(next));
        const auto shown = write_json(sync(turns, 100'000, options));
        CHECK_LACKS(session + shown, "zqx4111");
        CHECK_HAS(shown, fmt::format("Turn {} ", next));
        CHECK_HAS(shown, "Turn 8 ");
        CAF_CHECK(!holds("zqx4111"));
      }
      call("forget", R"({"session":$})", session);
    }
  }
  CAF_CHECK(verifies());
}

CAF_TEST(short turns around an erased one are neither lost nor taken for it) {
  struct story {
    strings stored;
    strings resent;
    strings left;
  };
  const std::vector<story> stories{
      {{"q1", "a1", "zqx", "ok", "q3"},
       {"q1", "a1", "x", "y", "zqx", "ok", "q3"},
       {"q1", "a1", "x", "y", "ok", "q3"}},
      {{"q1", "a1", "q2", "a2", "zqx", "ok"},
       {"q1", "a1", "zqx", "ok", "n"},
       {"q1", "a1", "ok", "n"}},
      {{"q1", "a1", "zqx", "got zqx"}, {"zqx", "got zqx", "n"}, {"q1", "a1", "n"}}};
  const auto alternating = [](const strings& texts) {
    json::array turns;
    for (const auto& text : texts) {
      turns.push_back(turns.size() % 2 == 0 ? user_says(text) : model_says(text));
    }
    return turns;
  };
  for (const auto& [stored, resent, left] : stories) {
    sync(alternating(stored));
    call("forget", R"({"matching":{"pattern":"zqx"}})");
    CHECK_HAS(write_json(sync(alternating(resent))), "not stored");
    CAF_CHECK_EQUAL(write_json(pluck(history(), "/content")), write_json(as_json(left)));
    CAF_CHECK(!holds("zqx"));
    call("forget", R"({"all":true})");
  }
}

CAF_TEST(a last message that is taken for an erased one is reported) {
  auto turns = numbered_turns(0, 3);
  call("forget", R"({"ids":[$]})", sync(turns).at("ids").at(2));
  turns[2] = user_says("something else");
  CHECK_HAS(write_json(sync(turns).at("warnings")), "send it with the mode append");
}

CAF_TEST(naming an erased id quotes nothing and a dropped quotation is reported) {
  const auto id = note(card_text);
  const auto shown = recall_tool("card");
  call("forget", R"({"ids":[$]})", id);
  CAF_CHECK_EQUAL(add({user_says("Did you delete id: \"" + id + "\"? Book my flight.")}).size(),
                  1U);
  const auto pasted = call("add_messages", R"({"session":"new","messages":[$]})", user_says(shown));
  CHECK_HAS(write_json(pasted.at("warnings")), "1 message was not stored");
  restart();
  CAF_CHECK(!holds("zqx") && verifies());
  CAF_CHECK_EQUAL(listed().size(), 1U);
}

CAF_TEST(a window with an edit in its middle is not stored twice) {
  auto turns = numbered_turns(0, 12);
  sync(turns);
  turns[7] = numbered_turn(7, "Edited. ");
  turns.push_back(numbered_turn(12));
  sync(json::array(turns.begin() + 4, turns.end()));
  CAF_CHECK(history() == turns);
}

CAF_TEST(a copy that sync made goes with its twin) {
  for (const bool by_pattern : {false, true}) {
    auto turns = numbered_turns(0, 10);
    turns[6] = user_says(card_text);
    sync(turns);
    turns[3] = numbered_turn(3, "Edited. ");
    sync(turns);
    const auto hits = pluck(call("grep", R"({"pattern":"zqx4111"})").at("hits"), "/item/id");
    CAF_CHECK_EQUAL(hits.size(), 1U);
    CAF_CHECK_EQUAL(erased_by(by_pattern ? R"({"matching":{"pattern":"zqx4111"}})"
                                         : write_json(with(R"({"ids":$})", hits))),
                    2U);
    CAF_CHECK(!holds("zqx4111"));
    call("forget", R"({"all":true})");
  }
}

CAF_TEST(what a tool showed goes with what it showed) {
  add({user_says(card_text)}, R"({"session":"a"})");
  json::array turns{user_says("Which card?"), model_calls({"c1"}),
                    tool_says("c1", recall_tool("card")), model_says("I have it.")};
  CHECK_HAS(write_json(turns), "zqx4111");
  sync(turns, 9999, R"({"session":"b"})");
  sync(turns, 9999, R"({"session":"b","bank":"other"})");
  const auto done = call("forget", R"({"session":"a"})");
  CHECK_JSON(pluck(done.at("other_banks"), "/bank"), R"(["other"])");
  CAF_CHECK(!holds("zqx4111"));

  turns.push_back(user_says("Thanks."));
  for (const auto* place : {R"({"session":"b"})", R"({"session":"new"})",
                            R"({"session":"b","bank":"other"})", R"({"bank":"third"})"}) {
    const auto shown = write_json(sync(turns, 9999, place));
    CHECK_LACKS(shown, "zqx4111");
    CHECK_HAS(shown, "Thanks.");
  }
  CAF_CHECK(!holds("zqx4111"));
}

CAF_TEST(an injected memory that a client stores goes with its item) {
  const auto id = note(card_text);
  const auto shown = sync(json::array(1, user_says("Which card is kept for the next order?")), 9999,
                          R"({"recall":{}})")
                         .at("messages");
  CHECK_HAS(write_json(shown), "zqx4111");
  add(shown.as_array(), R"({"session":"transcript"})");
  call("forget", R"({"ids":[$]})", id);
  CAF_CHECK(!holds("zqx4111"));
}

CAF_TEST(one call erases a person from every bank with what was hidden) {
  const auto write = [&](std::string_view bank, std::string_view fields = "{}") {
    auto item = with(fields);
    item.as_object().insert({{"content", "zqx text"}, {"metadata", with(R"({"user":"zqx7"})")}});
    return call("append", R"({"bank":$,"items":[$]})", bank, item).at("ids").at(0);
  };
  write("app/a", R"({"expires_at":"2026-01-01T00:01:00Z"})");
  call("retract", R"({"bank":"app/a","ids":[$]})", write("app/a"));
  call("revise", R"({"bank":"app/b","id":$,"content":"zqx again"})", write("app/b"));
  call("copy", R"({"bank":"app/b","ids":[$],"to":"archive"})", write("app/b"));
  call("append", R"({"bank":"app/b","items":[{"content":"kept","metadata":{"user":"u8"}}]})");
  advance(1h);

  json::array exported;
  json::value cursor;
  do {
    const auto page = call("export_items", R"({"bank_prefix":"app/","where":{"user":"zqx7"},
                                               "include_hidden":true,"limit":2,"cursor":$})",
                           cursor);
    std::ranges::copy(pluck(page.at("items"), "/id"), std::back_inserter(exported));
    cursor = page.at("cursor");
  } while (!cursor.is_null());
  CAF_CHECK_EQUAL(exported.size(), 5U);

  const auto* request =
      R"({"bank_prefix":"app/","matching":{"where":{"user":"zqx7"}},"dry_run":$})";
  for (const bool dry_run : {true, false}) {
    CAF_CHECK(holds("zqx"));
    const auto reply = call("forget", request, dry_run);
    CAF_CHECK(reply.at("erased") == exported);
    CHECK_JSON(pluck(reply.at("by_bank"), "/bank"), R"(["app/a","app/b"])");
    CHECK_JSON(pluck(reply.at("other_banks"), "/bank"), R"(["archive"])");
  }
  CAF_CHECK(!holds("zqx"));
  CHECK_JSON(listed(R"({"bank":"app/b"})"), R"(["kept"])");
  const auto again = call("forget", request, false);
  CHECK_JSON(again.at("erased"), "[]");
  CHECK_HAS(write_json(again.at("warnings")), "nothing matched");
  CAF_CHECK(call("verify", R"({"bank":null})").at("valid").as_bool());
}

CAF_TEST(a pattern is found in every field that a caller fills and not in the wire format) {
  for (const auto* fields :
       {R"({"metadata":{"Zqx":true}})", R"({"metadata":{"a":["b zqx"]}})", R"({"tags":["zqx"]})",
        R"({"source":"zqx"})", R"({"session":"zqx"})", R"({"external_id":"zqx"})"}) {
    note("x", fields);
  }
  add({with(R"({"role":"user","name":"zqx","content":"hi"})"),
       with(
           R"({"role":"user","content":[{"type":"image_url","image_url":{"url":"https://a.example/zqx.png"}}]})")});
  CAF_CHECK_EQUAL(erased_by(R"({"matching":{"pattern":"user"}})"), 0U);
  CAF_CHECK_EQUAL(erased_by(R"({"matching":{"pattern":"zqx"}})"), 8U);
  CAF_CHECK(!holds("zqx") && !holds("Zqx"));
}

CAF_TEST(a selection needs a condition and the rights to every bank named) {
  note("kept");
  call("append", R"({"bank":"c","items":[{"content":"kept"}]})");
  for (const auto* empty :
       {"{}", R"({"where":{}})", R"({"pattern":""})", R"({"tags":[]})",
        R"({"include_hidden":true})", R"({"regex":true})",
        R"({"min_trust":"external","min_confidence":0,"max_sensitivity":"restricted"})"}) {
    CHECK_HAS(error_of("forget", R"({"matching":$})", with(empty)), "invalid_argument");
  }
  CHECK_HAS(error_of("forget", R"({"bank_prefix":"","all":true})"), "invalid_argument");
  call("grant", R"({"grantee":"ann","role":"admin"})");
  CHECK_HAS(error_of("forget", R"({"agent":"ann","banks":["b","c"],"matching":{"pattern":"k"}})"),
            "denied");
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(erasing a whole bank names the copies that go elsewhere) {
  const auto copy = call("copy", R"({"ids":[$],"to":"team"})", note("zqx")).at("ids");
  for (const bool dry_run : {true, false}) {
    const auto others = call("forget", R"({"all":true,"dry_run":$})", dry_run).at("other_banks");
    CAF_CHECK(others == with(R"([{"bank":"team","erased":$}])", copy));
  }
  CAF_CHECK(!holds("zqx"));
}

CAF_TEST(a name is found however its accents are composed) {
  const std::array<std::string, 2> spellings{"Jos\u00e9", "Jose\u0301"};
  for (std::size_t stored = 0; stored < 2; ++stored) {
    const auto& name = spellings.at(stored);
    const auto& asked = spellings.at(1 - stored);
    note("met " + name);
    CAF_CHECK_EQUAL(call("grep", R"({"pattern":$})", asked).at("hits").as_array().size(), 1U);
    note("a", R"({"source":$})", name);
    note("b", R"({"session":$})", name);
    call("set_fact", R"({"subject":$,"name":"n","value":1})", name);
    for (const auto* selector : {R"({"source":$})", R"({"session":$})", R"({"subject":$})",
                                 R"({"matching":{"pattern":$}})"}) {
      CAF_CHECK_EQUAL(erased_by(write_json(with(selector, asked))), 1U);
    }
  }
}

CAF_TEST(a name is found in the escaped JSON of a tool) {
  add({user_says("who?"), model_calls({"c"}),
       tool_says("c", R"({"name":"Jos\u00e9 \ud83d\ude00"})")});
  CAF_CHECK_EQUAL(erased_by(R"({"matching":{"pattern":"Jos\u00e9 \ud83d\ude00"}})"), 1U);
}

CAF_TEST(retention erases what expired long enough ago) {
  settings.lifecycle.erase_expired_after_seconds = 3600;
  settings.lifecycle.sweep_interval_seconds = 0;
  const auto id = note("zqx", R"({"expires_at":"2026-01-01T00:01:00Z"})");
  note("kept");
  advance(1h);
  call("sweep");
  CAF_CHECK(holds("zqx"));
  advance(1h);
  CAF_CHECK(call("sweep").at("erased") == with("[$]", id));
  CAF_CHECK(!holds("zqx"));
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(retention reaches a bank that nobody opens) {
  note("zqx", R"({"expires_at":"2026-01-01T00:01:00Z"})");
  restart();
  settings.lifecycle.erase_expired_after_seconds = 60;
  settings.lifecycle.sweep_interval_seconds = 0.02;
  advance(1h);
  memory();
  CAF_CHECK(eventually([&] { return !holds("zqx"); }));
}

CAF_TEST_FIXTURE_SCOPE_END()
