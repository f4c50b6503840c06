#define CAF_SUITE prompts

#include "tests/support/chat.hpp"

CAF_TEST_FIXTURE_SCOPE(prompt_tests, chat)

CAF_TEST(the checker can fail) {
  CHECK_HAS(broken_rule("openai", {user_says("x"), model_calls({"a"})}), "without its result");
  CHECK_HAS(broken_rule("openai", {user_says("x"), tool_says("a", "x")}), "without its call");
  CHECK_HAS(broken_rule("anthropic", {model_says("x"), user_says("x")}), "alternate");
  CHECK_HAS(
      broken_rule("gemini", with(R"([{"role":"model","parts":[{"functionCall":{}}]}])").as_array()),
      "out of place");
  CHECK_HAS(broken_rule("openai_responses", with(R"([{"type":"reasoning"}])").as_array()),
            "unfinished");
}

CAF_TEST(calls and results stay or go together at every budget in every format) {
  add({user_says("first"), model_calls({"a", "b"}), tool_says("a", "RA"), tool_says("b", "RB"),
       model_says("done"), user_says("next")});
  for (const auto& format : all_formats) {
    for (int budget = 16; budget < 330; budget += 3) {
      const auto text =
          write_json(prompt(budget, write_json(with(R"({"format":$,"policy":$})", format,
                                                    budget % 2 == 0 ? "dag" : "fifo"))));
      CAF_CHECK((text.find("\"RA\"") == std::string::npos) ==
                (text.find("\"RB\"") == std::string::npos));
      CHECK_LACKS(text, "no result to show");
    }
  }
}

CAF_TEST(broken histories give valid prompts and stay as they were) {
  const json::array given{user_says("go"),        model_calls({"a"}),  user_says("stop"),
                          tool_says("a", "late"), model_calls({"x"}),  tool_says("x", "A"),
                          model_calls({"x"}),     tool_says("x", "B"), model_calls({"y", "z"}),
                          tool_says("z", "Z")};
  add(given);
  for (const auto& format : all_formats) {
    const auto text =
        write_json(prompt(5000, write_json(with(R"({"format":$})", format))).at("messages"));
    CAF_CHECK(text.find("\"A\"") < text.find("\"B\"") && text.find("\"B\"") != std::string::npos);
    CHECK_HAS(text, "late");
  }
  CAF_CHECK(history() == given);
}

CAF_TEST(a long tool loop keeps the question and the newest pair) {
  json::array loop(1, user_says("the question"));
  for (int i = 0; i < 40; ++i) {
    loop.push_back(model_calls({std::to_string(i)}));
    loop.push_back(tool_says(std::to_string(i), repeated("word ", 150)));
  }
  add(loop);
  for (int round = 0; round < 2; ++round) {
    const auto reply = prompt(2000);
    const auto& messages = reply.at("messages").as_array();
    CAF_CHECK(std::ranges::count(messages, loop.front()) == 1 && messages.back() == loop.back());
    CAF_CHECK((reply.at("omitted") == 0) == (round == 1));
    compact(2000);
  }
  const auto before = prompt(2000).at("messages");
  CAF_CHECK(extends(sync({model_says("done"), user_says("next")}, 2000).at("messages"), before));
}

CAF_TEST(a call with huge arguments stays in the prompt) {
  auto writing = model_calls({"a"});
  writing.at("tool_calls").at(0).at("function").at("arguments") =
      write_json(with(R"({"text":$})", repeated("word ", 3000)));
  add({user_says("write it"), writing, tool_says("a", "written")});
  CAF_CHECK(prompt(2000).at("messages").at(2) == tool_says("a", "written"));
}

CAF_TEST(a huge result becomes a preview that expands to the exact bytes) {
  const auto huge = repeated("línea 好 of output\n", 50'000);
  const auto id = add({user_says("run"), model_calls({"a"}), tool_says("a", huge)}).at(2);
  const auto preview = text_of(prompt(4000).at("messages").at(2).at("content"));
  CHECK_HAS(preview, text_of(id));
  std::string whole;
  json::value cursor;
  do {
    const auto page = call("expand", R"({"id":$,"cursor":$})", id, cursor);
    whole += text_of(page.at("items").at(0).at("content"));
    cursor = page.at("cursor");
  } while (!cursor.is_null());
  CAF_CHECK(whole == huge);
}

CAF_TEST(an image stays an image and is counted by its pixels) {
  // The head of a PNG of 560 by 280 pixels.
  const auto base64 = "iVBORw0KGgoAAAANSUhEUgAAAjAAAAEYCAIA" + repeated("/zqximage/AA", 20'000);
  const auto message = with(
      R"({"role":"user","content":[{"type":"text","text":"see"},{"type":"image_url","image_url":{"url":$}}]})",
      "data:image/png;base64," + base64);
  add(json::array(1, message));
  CAF_CHECK(prompt(1000).at("messages").at(0) == message);
  const auto converted = prompt(1000, R"({"format":"anthropic"})");
  CAF_CHECK(converted.at("messages").at(0).at("content").at(1).at("source").at("data") ==
            base64.c_str());
  CAF_CHECK(converted.at("tokens").to_number<int>() >= 200 &&
            converted.at("tokens").to_number<int>() < 250);
  CHECK_JSON(recalled("zqximage"), "[]");
}

CAF_TEST(thinking is kept until its prefix changes and then stays stripped) {
  const auto thought = [](int number) {
    return with(
        R"({"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":$},{"type":"text","text":"ok"}]})",
        fmt::format("sig{}", number));
  };
  const auto* anthropic = R"({"format":"anthropic"})";
  json::array given{user_says("a"), thought(1), user_says("b"), thought(2), user_says("c")};
  const auto first = sync(given, 5000, anthropic);
  CAF_CHECK(first.at("messages") == given);
  CHECK_LACKS(write_json(prompt(5000)), "sig1");
  call("forget", R"({"ids":[$]})", first.at("ids").at(0));
  const auto edited = prompt(5000, anthropic);
  CHECK_LACKS(write_json(edited), "sig");
  given.insert(given.end(), {thought(3), user_says("d")});
  const auto next = sync(given, 5000, anthropic);
  CAF_CHECK(extends(next.at("messages"), edited.at("messages")));
  CHECK_HAS(write_json(next), "sig3");
  CAF_CHECK(history(anthropic).at(0) == thought(1));
}

CAF_TEST(other formats come back identical and convert) {
  const std::vector<std::pair<std::string, std::string>> sessions{
      {"gemini",
       R"([{"role":"user","parts":[{"text":"hi"}]},{"role":"model","parts":[{"functionCall":{"name":"f","args":{"x":1.5}},"thoughtSignature":"sig"}]},
                     {"role":"user","parts":[{"functionResponse":{"name":"f","response":{"y":"out"}}}]}])"},
      {"openai_responses",
       R"([{"role":"user","content":"hi"},{"type":"reasoning","encrypted_content":"sig","summary":[]},
          {"type":"function_call","call_id":"c","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"c","output":"out"}])"}};
  for (const auto& [format, messages] : sessions) {
    const auto given = must(parse_json(messages)).as_array();
    add(given,
        write_json(with(R"({"session":$,"format":$,"system":"Be brief."})", format, format)));
    for (const auto& asked : all_formats) {
      const auto options = write_json(with(R"({"session":$,"format":$})", format, asked));
      const auto text = write_json(prompt(2000, options));
      CHECK_HAS(text, "out");
      CHECK_HAS(text, "Be brief.");
      CAF_CHECK((text.find("\"sig\"") != std::string::npos) == (asked == format));
      CAF_CHECK(asked != format || history(options) == given);
    }
  }
  CHECK_HAS(error_of("add_messages", R"({"session":"s","messages":[{"role":"model"}]})"),
            "messages[0]: 'model' is not a 'role'");
}

CAF_TEST(what must stay but cannot fit is refused with the numbers) {
  const auto id = add({with(R"({"role":"system","content":$})", repeated("rule ", 80)),
                       user_says(repeated("pin ", 80)), user_says("x")})
                      .at(1);
  call("pin", R"({"ids":[$]})", id);
  CHECK_HAS(error_of("context", R"({"session":"s","budget":150})"),
            "too_large: the system prompt, tools and pinned items take 207 tokens, and the budget "
            "is 150");
  add(numbered_turns(0, 100));
  compact(800);
  CHECK_HAS(write_json(prompt(800)), "pin pin");
}

CAF_TEST(each policy) {
  add(numbered_turns(0, 1));
  const auto* order = "The order number is 77-4410. Keep it safe. It is the only copy.";
  note(order, R"({"session":"s","trust":"verified"})");
  add(numbered_turns(1, 60));
  CHECK_HAS(error_of("context", R"({"session":"s","budget":1000,"policy":"none"})"), "too_large");
  CHECK_HAS(error_of("context", R"({"budget":1000,"policy":"none"})"), "too_large");
  const auto fifo = prompt(1000, R"({"policy":"fifo"})");
  const auto shortened = prompt(1000, R"({"policy":"semantic_lossless"})");
  for (const auto& reply : {fifo, shortened, call("context", R"({"budget":300,"policy":"fifo"})"),
                            call("context", R"({"budget":300,"policy":"semantic_lossless"})")}) {
    CHECK_HAS(write_json(reply), order);
  }
  CHECK_LACKS(write_json(fifo), "Turn 0 ");
  CAF_CHECK(fifo.at("tokens").to_number<int>() > 900 &&
            shortened.at("omitted").to_number<int>() < fifo.at("omitted").to_number<int>());
  const auto folded = prompt(1000, R"({"policy":"sawtooth"})");
  CAF_CHECK(folded.at("tokens").to_number<int>() <= 400 &&
            folded.at("summaries").as_array().size() == 1 && folded.at("omitted") == 0);
  CAF_CHECK_EQUAL(history().size(), 60U);
}

CAF_TEST(older items are shortened by their age) {
  const std::string text = "The launch is in May. Packaging needs six weeks. The supplier is in "
                           "Porto. Nobody has seen the manual.";
  note(text, R"({"time":"2025-12-31T00:00:00Z"})");
  const auto content = [&](int half_life) {
    return write_json(
        call("context", R"({"budget":500,"freshness_half_life_seconds":$})", half_life));
  };
  CHECK_HAS(content(100'000'000), text);
  CAF_CHECK(content(86'400).size() + 40 < content(100'000'000).size());
}

CAF_TEST(facts and recalled items join the newest user turn and stay there) {
  call("set_fact", R"({"subject":"kim","name":"city","value":"Oslo"})");
  const auto id = note("the locker code is zqx");
  const auto* options = R"({"facts":["kim"],"query":"locker"})";
  auto messages =
      sync(json::array(1, user_says("my locker?")), 4000, options).at("messages").as_array();
  CHECK_HAS(text_of(messages.at(0).at("content")), "city=Oslo");
  CHECK_HAS(text_of(messages.at(0).at("content")), "code is zqx");
  messages.insert(messages.end(), {model_says("there"), user_says("thanks")});
  restart();
  CAF_CHECK(sync(messages, 4000, options).at("messages") == messages);
  call("forget", R"({"ids":[$]})", id);
  CHECK_LACKS(write_json(sync(messages, 4000, options)), "zqx");
  CAF_CHECK(history() ==
            json::array({user_says("my locker?"), model_says("there"), user_says("thanks")}));
  CHECK_HAS(text_of(prompt(4000, R"({"facts":["kim"],"facts_in":"system","format":"anthropic"})")
                        .at("system")),
            "city=Oslo");
}

CAF_TEST(the count that a provider reports is the base) {
  const auto turns = numbered_turns(0, 8);
  const auto estimated = sync(turns, 1000);
  CAF_CHECK(estimated.at("tokens").to_number<int>() < 450 &&
            estimated.at("compaction_due") == false);
  const auto told = sync(turns, 1000, R"({"reported_tokens":950})");
  CAF_CHECK(told.at("tokens").to_number<int>() >= 950 && told.at("compaction_due") == true);
}

CAF_TEST(shorten keeps whole sentences) {
  const strings sentences{"Dr. Smith approved 5 mg.", "Never exceed it.", "Do not ship."};
  for (const double ratio : {0.0, 0.3, 0.5, 0.8}) {
    auto text = text_of(
        call("shorten",
             R"({"text":"Dr. Smith approved 5 mg. Never exceed it. Do not ship.","ratio":$})",
             ratio)
            .at("text"));
    CAF_CHECK(!text.empty() && text.size() < 50);
    for (const auto& sentence : sentences) {
      text = text.starts_with(sentence)
                 ? std::string(frontend::trimmed(text.substr(sentence.size())))
                 : text;
    }
    CAF_CHECK_EQUAL(text, "");
  }
  CHECK_JSON(
      call(
          "shorten",
          R"({"text":"Sure! I'd be happy to help. It costs 5. Let me know if you need more.","ratio":0.9})")
          .at("text"),
      R"("It costs 5.")");
}

CAF_TEST(tool definitions have each providers shape) {
  const auto at = [&](const char* format, const char* pointer) {
    return call("tools", R"({"format":$})", format).at("tools").at_pointer(pointer);
  };
  CHECK_JSON(at("openai", "/0/function/name"), R"("memory_grep")");
  CHECK_JSON(at("openai_responses", "/1/parameters/required"), R"(["id"])");
  CHECK_JSON(at("anthropic", "/3/input_schema/properties/query/type"), R"("string")");
  CHECK_JSON(at("gemini", "/0/functionDeclarations/4/name"), R"("memory_facts")");
}

CAF_TEST(a renumbered call takes no other calls id) {
  add(json::array{user_says("Go.")});
  for (const auto* id : {"a_2", "a", "a", "a_3"}) {
    add({model_calls({id}), tool_says(id, "Done.")});
  }
  const auto messages = prompt(5000, R"({"format":"anthropic"})").at("messages");
  json::array ids;
  for (std::size_t index = 1; index < messages.as_array().size(); index += 2) {
    ids.push_back(messages.at(index).at("content").at(0).at("id"));
  }
  CHECK_JSON(ids, R"(["a_2","a","a_3","a_3_2"])");
}

CAF_TEST(a subject that is named twice gives its facts once) {
  add(numbered_turns(0, 1));
  call("set_fact", R"({"subject":"mia","name":"seat","value":"aisle"})");
  CAF_CHECK_EQUAL(write_json(prompt(999, R"({"facts":["mia","mia"],"facts_in":"system"})")),
                  write_json(prompt(999, R"({"facts":["mia"],"facts_in":"system"})")));
}

CAF_TEST(images end a page by their bytes) {
  settings.limits.request_bytes = 50'000;
  const auto picture = with(
      R"({"role":"user","content":[{"type":"text","text":"Look."},{"type":"image_url","image_url":{"url":$}}]})",
      "data:image/png;base64," + std::string(30'000, 'A'));
  json::array ids;
  for (int count = 0; count < 5; ++count) {
    ids.push_back(add(json::array(1, picture)).at(0));
  }
  const auto summary =
      call("import_items",
           R"({"items":[{"kind":"summary","session":"s","content":"Five.","derived_from":$}]})",
           ids)
          .at("ids")
          .at(0);
  CAF_CHECK_EQUAL(listed().size(), 2U);
  CAF_CHECK_EQUAL(call("grep", R"({"pattern":"Look"})").at("hits").as_array().size(), 2U);
  CAF_CHECK_EQUAL(call("history", R"({"session":"s"})").at("messages").as_array().size(), 2U);
  CAF_CHECK_EQUAL(
      call("expand", R"({"id":$,"max_tokens":99999})", summary).at("items").as_array().size(), 2U);
  CAF_CHECK_EQUAL(history().size(), 5U);
}

CAF_TEST_FIXTURE_SCOPE_END()
