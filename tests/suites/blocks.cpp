#define CAF_SUITE blocks

// Each provider's rules, on the blocks and items that are easy to get wrong.

#include "tests/support/chat.hpp"

#include <openssl/evp.h>
#include <zlib.h>

namespace {

std::string base64_of(const std::string& bytes) {
  std::string digits((bytes.size() + 2) / 3 * 4 + 1, '\0');
  digits.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(digits.data()),
                                reinterpret_cast<const unsigned char*>(bytes.data()),
                                static_cast<int>(bytes.size())));
  return digits;
}

/// The head of a PNG of 560 by 280 pixels, with so much more base64 after it.
std::string png_with(std::size_t padding) {
  return "iVBORw0KGgoAAAANSUhEUgAAAjAAAAEYCAIA" + std::string(padding, 'A');
}

json::value anthropic_image(std::size_t padding = 0) {
  return with(R"({"type":"image","source":{"type":"base64","media_type":"image/png","data":$}})",
              png_with(padding));
}

json::value anthropic_call(std::string_view id) {
  return with(
      R"({"role":"assistant","content":[{"type":"tool_use","id":$,"name":"look","input":{}}]})",
      id);
}

json::value anthropic_result(std::string_view id, const json::value& content) {
  return with(R"({"role":"user","content":[{"type":"tool_result","tool_use_id":$,"content":$}]})",
              id, content);
}

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

struct provider_client : chat {
  /// The reply for these messages in a session of their own. The Python suite `sdks` checks the
  /// rules for the types that `broken_rule` does not know.
  json::object fresh(std::string_view format, const json::value& messages, int budget = 100'000,
                     std::string_view policy = "dag") {
    return call("sync", R"({"session":$,"format":$,"messages":$,"budget":$,"policy":$})",
                std::to_string(++sessions), format, messages, budget, policy);
  }
  json::array sent(std::string_view format, const json::value& messages, int budget = 100'000) {
    return fresh(format, messages, budget).at("messages").as_array();
  }
  json::array converted(std::string_view format) {
    return call("context", R"({"session":$,"format":$,"budget":9999})", std::to_string(sessions),
                format)
        .at("messages")
        .as_array();
  }
  bool is_searchable(std::string_view word) { return !recalled(word).empty(); }

  int sessions = 0;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(block_tests, provider_client)

CAF_TEST(cache marks are those of the request) {
  for (const auto& [format, mark] :
       {std::pair("anthropic", "cache_control"), std::pair("openai", "prompt_cache_breakpoint")}) {
    for (const auto* mode : {"auto", "append"}) {
      const auto options = write_json(
          with(R"({"session":$,"format":$,"mode":$})", std::string(format) + mode, format, mode));
      json::array held;
      for (int turn = 0; turn < 7; ++turn) {
        auto marked = with(R"({"role":"user","content":[{"type":"text","text":$}]})",
                           fmt::format("Step {}?", turn));
        marked.at("content").at(0).as_object()[mark] = with(R"({"type":"ephemeral"})");
        held.push_back(marked);
        const auto messages = sync(held, 9999, options).at("messages").as_array();
        CAF_CHECK(messages.size() == 2U * turn + 1 && messages.back() == marked);
        CAF_CHECK_EQUAL(occurrences(write_json(messages), mark), 1U);
        held.back() = user_says(fmt::format("Step {}?", turn));
        held.resize(mode == std::string("auto") ? held.size() : 0);
        held.push_back(model_says(fmt::format("Stir {}.", turn)));
      }
    }
  }
}

CAF_TEST(a mark moves to a question that has memory added and the tools count) {
  note("The oven runs hot.");
  const auto marked = with(
      R"({"role":"user","content":[{"type":"text","text":"The oven?","cache_control":{"type":"ephemeral"}}]})");
  const auto reply = sync(json::array(1, marked), 9999, R"({"format":"anthropic","recall":{}})");
  CHECK_HAS(write_json(reply.at("messages").at(0).at("content").at(1)), "cache_control");
  const json::array tools(4, with(R"({"name":"t","cache_control":{"type":"ephemeral"}})"));
  CHECK_LACKS(write_json(sync(json::array(1, marked), 9999,
                              write_json(with(R"({"format":"anthropic","tools":$})", tools)))),
              "cache_control");
}

CAF_TEST(a question with large attachments is whole or refused) {
  const auto question =
      with(R"([{"role":"user","content":[{"type":"text","text":"Which is overdue?"},$,$,$]}])",
           anthropic_image(), anthropic_image(), anthropic_image());
  CHECK_HAS(error_of("sync", R"({"session":"s","format":"anthropic","budget":500,"messages":$})",
                     question),
            "too_large: the newest user message");
  CAF_CHECK(sent("anthropic", question, 900) == question);
}

CAF_TEST(a screenshot stays a screenshot) {
  const auto given = with(R"([{"role":"user","content":"Open it."},
      {"type":"computer_call","id":"cu","call_id":"c","action":{"type":"screenshot"},"status":"completed","pending_safety_checks":[]},
      {"type":"computer_call_output","call_id":"c","output":{"type":"computer_screenshot","image_url":$}}])",
                          "data:image/png;base64," + png_with(400'000));
  CAF_CHECK(sent("openai_responses", given, 2000) == given);
}

CAF_TEST(an unanswered call is answered in its own shape or dropped) {
  const auto after = [&](std::string_view item) {
    auto messages = sent("openai_responses", with("[$,$,$]", user_says("Go."),
                                                  must(parse_json(item)), user_says("Stop.")));
    return json::array(messages.begin() + 1, messages.end() - 1);
  };
  CHECK_JSON(after(R"({"type":"shell_call","call_id":"c","action":{"commands":["ls"]}})")
                 .at(1)
                 .at_pointer("/output/0/outcome/type"),
             R"("exit")");
  CHECK_JSON(
      after(
          R"({"type":"apply_patch_call","call_id":"c","status":"completed","operation":{"type":"delete_file","path":"a"}})")
          .at(1)
          .at("status"),
      R"("failed")");
  CHECK_JSON(after(R"({"type":"program","id":"p","call_id":"c","code":"1","fingerprint":"f"})")
                 .at(1)
                 .at("type"),
             R"("program_output")");
  CHECK_JSON(
      after(R"({"type":"tool_search_call","call_id":"c","execution":"client","arguments":{}})"),
      "[]");
  const auto keyed_by_id = with(R"([{"role":"user","content":"Go."},
      {"type":"local_shell_call","id":"l","call_id":"c","status":"completed","action":{"type":"exec","command":["ls"],"env":{}}},
      {"type":"local_shell_call_output","id":"c","output":"a.txt"}])");
  CAF_CHECK(sent("openai_responses", keyed_by_id) == keyed_by_id);
}

CAF_TEST(shortening keeps all of a block but its text) {
  const auto log = repeated("compiling one more unit\n", 9000) + "linker gave up";
  const auto shell = sent("openai_responses",
                          with(R"([{"role":"user","content":"Build."},
      {"type":"shell_call","call_id":"c","action":{"commands":["make"]}},
      {"type":"shell_call_output","call_id":"c","status":"completed","output":[{"stdout":$,"stderr":"","outcome":{"type":"exit","exit_code":2}}]}])",
                               log),
                          5000)
                         .back();
  CHECK_HAS(text_of(shell.at_pointer("/output/0/stdout")), "linker gave up");
  CAF_CHECK(shell.at("status") == "completed" &&
            shell.at_pointer("/output/0/outcome/exit_code") == 2);
  CAF_CHECK(is_searchable("linker"));

  const auto patch = sent("openai_responses",
                          with(R"([{"role":"user","content":"Patch."},
      {"type":"apply_patch_call","call_id":"c","status":"completed","operation":{"type":"update_file","path":"a.c","diff":$}},
      {"type":"apply_patch_call_output","call_id":"c","status":"completed"}])",
                               log),
                          2000)
                         .at(1);
  CAF_CHECK(patch.at("status") == "completed" && patch.at_pointer("/operation/path") == "a.c");

  auto asking = model_calls({"a"});
  asking.at("tool_calls").at(0).as_object()["extra_content"] = "sig";
  asking.at("tool_calls").at(0).at("function").at("arguments") =
      write_json(with(R"({"body":$})", log));
  CHECK_HAS(write_json(sent("openai", {user_says("Write."), asking, tool_says("a", "ok")}, 2000)),
            R"("extra_content":"sig")");
}

CAF_TEST(a signature in snake case survives shortening) {
  json::array turns;
  const auto words = "The first point. " + repeated("We talk on and on. ", 20);
  for (int round = 0; round < 8; ++round) {
    turns.push_back(with(R"({"role":"user","parts":[{"text":$}]})", words));
    turns.push_back(
        with(R"({"role":"model","parts":[{"text":$,"thought_signature":"sig"}]})", words));
  }
  const auto messages = fresh("gemini", turns, 1500, "semantic_lossless").at("messages").as_array();
  CAF_CHECK(messages.at(messages.size() - 3) == turns.back() &&
            messages.at(messages.size() - 4) != turns.front());
}

CAF_TEST(a late result stays a result) {
  auto running = anthropic_result("t", "started");
  running.at("content").at(0).as_object()["status"] = "running";
  const json::array waited{user_says("Go."), anthropic_call("t"), running, model_says("Waiting."),
                           anthropic_result("t", "done")};
  CAF_CHECK(sent("anthropic", waited) == waited);
  const auto async = with(R"([{"role":"user","content":"Go."},
      {"type":"function_call","call_id":"c","name":"f","arguments":"{}","async":true},
      {"role":"user","content":"And?"},{"type":"function_call_output","call_id":"c","output":"done"}])");
  CAF_CHECK(sent("openai_responses", async) == async);
}

CAF_TEST(a server call without its result stands only last) {
  const auto paused = with(R"({"role":"assistant","content":[{"type":"text","text":"Checking."},
      {"type":"server_tool_use","id":"srv","name":"web_search","input":{}}]})");
  CAF_CHECK(sent("anthropic", {user_says("When?"), paused}).back() == paused);
  CHECK_LACKS(write_json(sent("anthropic", {user_says("When?"), paused, user_says("Never mind.")})),
              "srv");
}

CAF_TEST(messages without content are kept) {
  for (const auto* message : {R"({"role":"assistant","content":null,"refusal":"No."})",
                              R"({"role":"assistant","audio":{"id":"a1"}})"}) {
    const json::array given{user_says("Go."), must(parse_json(message)), user_says("Why?")};
    CAF_CHECK(sent("openai", given) == given);
  }
  const auto legacy = with(
      R"([{"role":"user","content":"Go."},{"role":"assistant","function_call":{"name":"f","arguments":"{}"}},
      {"role":"function","name":"f","content":"x"}])");
  CAF_CHECK(sent("openai", legacy) == legacy);
  const auto blocked = with(R"([{"role":"user","parts":[{"text":"Go."}]},{"role":"model"}])");
  CAF_CHECK_EQUAL(fresh("gemini", blocked).at("ids").as_array().size(), 2U);
}

CAF_TEST(all text in a block is searchable and an unknown one stays whole) {
  const auto given = with(
      R"([{"role":"user","content":[{"type":"search_result","source":"s","title":"t","content":[{"type":"text","text":"otter"}]}]},
      {"role":"assistant","content":[{"type":"server_tool_use","id":"a","name":"web_fetch","input":{}},
        {"type":"web_fetch_tool_result","tool_use_id":"a","content":{"type":"web_fetch_result","url":"u","content":{"type":"document","source":{"type":"text","media_type":"text/plain","data":"heron"}}}},
        {"type":"mcp_tool_use","id":"b","name":"n","server_name":"s","input":{}},
        {"type":"mcp_tool_result","tool_use_id":"b","content":[{"type":"text","text":"badger"}]},
        {"type":"hologram","caption":"stoat"}]}])");
  const auto reply = fresh("anthropic", given);
  CAF_CHECK(reply.at("messages") == given);
  CHECK_JSON(reply.at("warnings"),
             R"(["'hologram' is an unknown type, which is kept whole or left out whole"])");
  for (const auto* word : {"otter", "heron", "badger", "stoat"}) {
    CAF_CHECK(is_searchable(word));
  }
  CHECK_LACKS(write_json(converted("openai")), "stoat");
}

CAF_TEST(grep finds thinking and recall does not) {
  sent("anthropic", with(R"([{"role":"user","content":"Which bird is it?"},
      {"role":"assistant","content":[{"type":"thinking","thinking":"Perhaps a kestrel.",
          "signature":"c2lnbmVk"},{"type":"text","text":"A falcon."}]}])"));
  CAF_CHECK_EQUAL(call("grep", R"({"pattern":"kestrel"})").at("hits").as_array().size(), 1U);
  CAF_CHECK(call("grep", R"({"pattern":"c2lnbmVk"})").at("hits").as_array().empty());
  CAF_CHECK(call("recall", R"({"query":"kestrel"})").at("hits").as_array().empty());
}

CAF_TEST(ids are unique and well formed) {
  const auto twins = sent("openai", {user_says("Go."), model_calls({"k", "k"}), tool_says("k", "A"),
                                     tool_says("k", "B")});
  CHECK_JSON(pluck(twins.at(1).at("tool_calls"), "/id"), R"(["k","k_2"])");
  CAF_CHECK(twins.at(3) == tool_says("k_2", "B"));
  const auto again =
      sent("anthropic", {user_says("Go."), anthropic_call("f.x:0"), anthropic_result("f.x:0", "A"),
                         anthropic_call("f.x:0"), anthropic_result("f.x:0", "B")});
  CAF_CHECK(again.at(3) == anthropic_call("f_x_0_2") &&
            again.at(4) == anthropic_result("f_x_0_2", "B"));
  const auto id = repeated("7c", 26);
  sent("anthropic", {user_says("Go."), anthropic_call(id), anthropic_result(id, "A")});
  CAF_CHECK(text_of(converted("openai").at(2).at("tool_call_id")).size() <= 40);
}

CAF_TEST(the items of one turn become one chat message) {
  sent("openai_responses", with(R"([{"role":"user","content":"Go."},
      {"type":"function_call","call_id":"a","name":"f","arguments":"{}"},
      {"type":"function_call","call_id":"b","name":"f","arguments":"{}"},{"role":"assistant","content":"Both."},
      {"type":"function_call_output","call_id":"a","output":"A"},{"type":"function_call_output","call_id":"b","output":"B"}])"));
  CHECK_JSON(pluck(converted("openai"), "/role"), R"(["user","assistant","tool","tool"])");
}

CAF_TEST(no part is empty) {
  auto padded = anthropic_call("t");
  padded.at("content").as_array().insert(padded.at("content").as_array().begin(),
                                         with(R"({"type":"text","text":"\n\n"})"));
  CAF_CHECK(sent("anthropic", {user_says("Go."), padded, anthropic_result("t", "x")}).at(1) ==
            anthropic_call("t"));
  CAF_CHECK(sent("openai", {user_says("Go."),
                            with(R"({"role":"assistant","content":"Done.","tool_calls":[]})")})
                .at(1) == model_says("Done."));
}

CAF_TEST(an alternating history gives an alternating prompt) {
  for (const auto* policy : {"dag", "sawtooth", "fifo", "semantic_lossless"}) {
    for (int budget = 150; budget < 1800; budget += 131) {
      const auto roles =
          pluck(fresh("openai", numbered_turns(0, 61), budget, policy).at("messages"), "/role");
      for (std::size_t index = 0; index < roles.size(); ++index) {
        CAF_CHECK_EQUAL(text_of(roles[index]), index % 2 == 0 ? "user" : "assistant");
      }
    }
  }
}

CAF_TEST(images and bytes stay within the limits) {
  settings.store = ":memory:";
  for (const auto& [count, padding] : {std::pair(130, 0), std::pair(12, 3'000'000)}) {
    json::array steps(1, user_says("Click through."));
    for (int step = 0; step < count; ++step) {
      steps.push_back(anthropic_call(std::to_string(step)));
      steps.push_back(
          anthropic_result(std::to_string(step), json::array(1, anthropic_image(padding))));
    }
    const auto messages = sent("anthropic", steps, 180'000);
    const auto text = write_json(messages);
    CAF_CHECK(occurrences(text, "iVBOR") <= 100 && text.size() < 32'000'000);
    CAF_CHECK(messages.size() == steps.size() && messages.back() == steps.back());
  }
}

CAF_TEST(an image that the target does not take becomes a notice) {
  sent("gemini",
       with(R"([{"role":"user","parts":[{"inlineData":{"mimeType":"image/heic","data":"AAAA"}},
      {"fileData":{"mimeType":"image/png","fileUri":"gs://b/a.png"}}]}])"));
  CAF_CHECK_EQUAL(occurrences(write_json(converted("anthropic")), "cannot carry"), 2U);
}

CAF_TEST(messages of another api are refused by name) {
  const auto refusal = [&](const char* format, const char* message) {
    return error_of("add_messages", R"({"session":"s","format":$,"messages":[$]})", format,
                    must(parse_json(message)));
  };
  CHECK_HAS(
      refusal("openai",
              R"({"role":"tool","content":[{"type":"tool-result","toolCallId":"a","output":{}}]})"),
      "AI SDK");
  CHECK_HAS(refusal("anthropic", R"({"role":"assistant","content":[{"toolUse":{}}]})"), "Bedrock");
  CHECK_HAS(refusal("anthropic", R"({"role":"assistant","content":"x","tool_calls":[{}]})"),
            "the openai format");
}

CAF_TEST(claudes thinking follows its rule in the openai format too) {
  auto thought = model_says("ok");
  thought.as_object()["thinking_blocks"] =
      with(R"([{"type":"thinking","thinking":"hm","signature":"sig"}])");
  const json::array given{user_says("a"), thought, user_says("b")};
  CAF_CHECK(sync(given, 9999, R"({"tools":[{"name":"old"}]})").at("messages") == given);
  CHECK_LACKS(write_json(sync(given, 9999, R"({"tools":[{"name":"new"}]})")), "thinking_blocks");
}

CAF_TEST(sound is priced by its length and a pdf by its pages) {
  const auto price = [&](const char* format, const json::value& block) {
    return fresh(format, with(R"([{"role":"user","content":[$]}])", block), 5'000'000)
        .at("tokens")
        .to_number<int>();
  };
  // 16,000 bytes a second, and 128 kilobits.
  const std::string wav("RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0", 32);
  for (const auto& head : {wav, std::string("\xFF\xFB\x90", 3)}) {
    const auto tokens =
        price("openai", with(R"({"type":"input_audio","input_audio":{"format":"wav","data":$}})",
                             base64_of(head + std::string(30 * 16'000, '\0'))));
    CAF_CHECK(tokens >= 30 * 32 && tokens < 32 * 32);
  }
  const std::string tree = "<</Kids[3 0 R]/Count 80/Type/Pages>>";
  std::string packed(200, '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(tree.data()), tree.size());
  for (const auto& body :
       {tree + std::string(900'000, 'x'), "<</Type/ObjStm>>stream\n" + packed.substr(0, size)}) {
    const auto tokens = price(
        "anthropic",
        with(
            R"({"type":"document","source":{"type":"base64","media_type":"application/pdf","data":$}})",
            base64_of("%PDF-1.5\n" + body)));
    CAF_CHECK_EQUAL(tokens / 3000, 80);
  }
}

CAF_TEST(a report corrects downwards for the text that it covers) {
  const auto counted = [](const json::object& reply) {
    return static_cast<int>(reply.at("messages").as_array().size()) * 25;
  };
  json::object reply = sync(numbered_turns(0, 1), 1200);
  for (int end = 3; end < 41; end += 2) {
    reply = sync(numbered_turns(0, end), 1200,
                 write_json(with(R"({"reported_tokens":$})", counted(reply))));
    const auto tokens = reply.at("tokens").to_number<int>();
    CAF_CHECK(tokens >= counted(reply) && (end < 5 || tokens < counted(reply) + 70));
  }
  // By the estimate alone these would not fit.
  CAF_CHECK(reply.at("messages") == numbered_turns(0, 39));
  CAF_CHECK(sync(numbered_turns(0, 39), 1200, R"({"reported_tokens":925})").at("tokens") ==
            reply.at("tokens"));
  const auto dense = sync({model_says("Send it."), user_says(repeated("word ", 1000))}, 1200,
                          R"({"mode":"append","policy":"fifo"})");
  CAF_CHECK(dense.at("tokens").to_number<int>() >= 1000);
}

CAF_TEST(a report earns no credit for text that it did not count) {
  const auto tokens_of = [&](std::string_view session, std::string_view system, int end,
                             std::optional<int> reported = {}) {
    auto options = with(R"({"session":$,"system":$})", session, system).as_object();
    if (reported) {
      options["reported_tokens"] = *reported;
    }
    return sync(numbered_turns(0, end), 9000, write_json(options)).at("tokens").to_number<int>();
  };
  const auto prose = repeated("Answer with care. ", 200);
  const auto digits = repeated("7 3 ", 700);
  tokens_of("changed", prose, 3, tokens_of("changed", prose, 1) / 2);
  CAF_CHECK_EQUAL(tokens_of("changed", digits, 5), tokens_of("plain", digits, 5));
}

CAF_TEST(a tokenizer file is a setting) {
  settings.models.tokenizer = folder.path("absent.json");
  CHECK_HAS(runtime::open(settings).error().message, "does not exist");
  settings.models.tokenizer = folder.write(
      "tokenizer.json", R"({"model":{"type":"BPE","vocab":{"a":0,"aa":1},"merges":["a a"]}})");
  CHECK_JSON(call("get", R"({"id":$})", note(repeated("a", 100))).at("item").at("tokens"), "50");
}

CAF_TEST_FIXTURE_SCOPE_END()
