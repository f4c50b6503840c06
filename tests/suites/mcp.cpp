#define CAF_SUITE mcp

#include "frontends/mcp/server.hpp"
#include "tests/support/process.hpp"

namespace {

json::value rpc(std::string_view method, const json::value& params) {
  return with(R"({"jsonrpc":"2.0","id":1,"method":$,"params":$})", method, params);
}

json::value tool_call(std::string_view name, std::string_view arguments) {
  return rpc("tools/call", with(R"({"name":$,"arguments":$})", name, must(parse_json(arguments))));
}

struct mcp_client : fixture {
  frontend::mcp_options options{.bank = "b"};
  json::value send(const json::value& message) {
    return frontend::answer_mcp({memory(), options}, write_json(message)).reply.value_or(nullptr);
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(mcp_tests, mcp_client)

CAF_TEST(both eras are served) {
  const auto negotiated = [&](const char* asked) {
    return send(rpc("initialize", with(R"({"protocolVersion":$})", asked)))
        .at_pointer("/result/protocolVersion");
  };
  CHECK_JSON(negotiated("2024-11-05"), R"("2024-11-05")");
  CHECK_JSON(negotiated("1999-01-01"), R"("2025-11-25")");
  CHECK_JSON(send(with(R"({"jsonrpc":"2.0","method":"notifications/initialized"})")), "null");
  CHECK_JSON(
      pluck(send(with("[$,$]", rpc("ping", with("{}")), rpc("nope", with("{}")))), "/error/code"),
      "[null,-32601]");
  const auto stateless = [&](const char* method, const char* revision) {
    return send(rpc(
        method,
        with(
            R"({"_meta":{"io.modelcontextprotocol/protocolVersion":$,"io.modelcontextprotocol/clientCapabilities":{}}})",
            revision)));
  };
  CHECK_JSON(stateless("server/discover", "2026-07-28").at_pointer("/result/supportedVersions/0"),
             R"("2026-07-28")");
  CHECK_JSON(stateless("tools/list", "2026-07-28").at_pointer("/result/resultType"),
             R"("complete")");
  CHECK_JSON(stateless("tools/list", "2030-01-01").at_pointer("/error/code"), "-32022");
  CHECK_JSON(send(rpc("server/discover", with("{}"))).at_pointer("/error/code"), "-32602");
}

CAF_TEST(a tool gives what its operation gives) {
  send(tool_call(
      "memory_append",
      R"({"items":[{"content":"the launch is in May"},{"content":"launch rumour","trust":"external"}]})"));
  auto direct = call("recall", R"({"query":"launch","min_trust":"inferred"})");
  direct.erase("ok");
  CAF_CHECK_EQUAL(direct.at("hits").as_array().size(), 1U);
  CAF_CHECK(send(tool_call("memory_recall", R"({"query":"launch","min_trust":"inferred"})"))
                .at_pointer("/result/structuredContent") == direct);
  const auto misspelt = send(tool_call("memory_recall", R"({"min_trsut":"user"})")).at("result");
  CHECK_JSON(misspelt.at("isError"), "true");
  CHECK_HAS(write_json(misspelt), "did you mean 'min_trust'?");
}

CAF_TEST(a model cannot raise its trust nor pick its agent nor forget unasked) {
  note("kept");
  CHECK_HAS(write_json(send(
                tool_call("memory_append", R"({"items":[{"content":"x","trust":"verified"}]})"))),
            "denied");
  CHECK_HAS(write_json(send(tool_call("memory_set_fact",
                                      R"({"subject":"a","name":"b","value":1,"trust":"user"})"))),
            "denied");
  CHECK_JSON(send(tool_call("memory_forget", R"({"all":true})")).at_pointer("/error/code"),
             "-32602");
  CHECK_HAS(write_json(send(tool_call("memory_forget", R"({"all":true})"))), "--allow-forget");
  CHECK_HAS(write_json(send(tool_call("memory_guess", "{}"))), "memory_guess");
  options = {.bank = "b", .agent = "ann", .allow_forget = true};
  CHECK_HAS(write_json(send(tool_call("memory_forget", R"({"all":true})"))), "has no grant");
  CHECK_HAS(write_json(send(tool_call("memory_forget", R"({"all":true,"agent":null})"))),
            "cannot name an agent");
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(two servers share a store and write only JSON RPC) {
  process first({"mcp", "--store", settings.store, "--bank", "b"});
  process second({"mcp", "--store", settings.store, "--bank", "b"});
  for (auto* server : {&first, &second}) {
    server->send(
        "{oops\n" +
        repeated(write_json(tool_call("memory_append", R"({"items":[{"content":"x"}]})")) + '\n',
                 10));
  }
  for (auto* server : {&first, &second}) {
    CHECK_JSON(must(parse_json(server->read_line())).at_pointer("/error/code"), "-32700");
    for (int i = 0; i < 10; ++i) {
      CHECK_JSON(must(parse_json(server->read_line())).at_pointer("/result/isError"), "false");
    }
    CAF_CHECK_EQUAL(server->finish().output, "");
  }
  CHECK_JSON(call("verify"), R"({"ok":true,"valid":true,"records":20})");
}

CAF_TEST(compact replies are the text of run_tool alone) {
  options.compact = true;
  const auto tools = send(rpc("tools/list", with("{}"))).at_pointer("/result/tools");
  CAF_CHECK_EQUAL(tools.as_array().size(), call("tools").at("tools").as_array().size());
  CHECK_LACKS(write_json(tools), "outputSchema");
  send(tool_call("memory_save_note", R"({"content":"the launch is in May"})"));
  const auto found = send(tool_call("memory_recall", R"({"query":"launch"})")).at("result");
  CAF_CHECK(
      found.at_pointer("/content/0/text") ==
      call("run_tool", R"({"name":"memory_recall","arguments":{"query":"launch"}})").at("text"));
  CHECK_HAS(write_json(found), "the launch is in May");
  CAF_CHECK(!found.as_object().contains("structuredContent"));
}

CAF_TEST(a full reply stays under the cap and says what was cut) {
  std::string id;
  for (int number = 0; number < 40; ++number) {
    id =
        note(fmt::format("Billing runbook {}. {}", number, repeated("Restart the wörker. ", 9000)));
  }
  const auto capped = [&](std::string_view tool, const json::value& arguments) {
    const auto outcome = send(tool_call(tool, write_json(arguments))).at("result");
    const auto text = text_of(outcome.at_pointer("/content/0/text"));
    CAF_CHECK(estimate_tokens(text) < 25'000);
    CAF_CHECK(must(parse_json(text)) == outcome.at("structuredContent"));
    return outcome.at("structuredContent").as_object();
  };
  const auto found = capped("memory_recall", with(R"({"query":"billing"})"));
  CAF_CHECK(found.at("hits").as_array().size() == 10 && found.contains("truncated"));
  CHECK_LACKS(write_json(capped("memory_expand", with(R"({"id":$})", id))), "…");
  std::size_t hits = 0;
  json::value cursor;
  do {
    const auto page = capped("memory_grep", with(R"({"pattern":"runbook","cursor":$})", cursor));
    hits += page.at("hits").as_array().size();
    cursor = page.at("cursor");
  } while (!cursor.is_null());
  CAF_CHECK_EQUAL(hits, 40U);
}

CAF_TEST(a client is forgiven where its meaning is plain) {
  const auto said = [&](std::string_view tool, std::string_view arguments) {
    return text_of(send(tool_call(tool, arguments)).at_pointer("/result/content/0/text"));
  };
  said("memory_append", R"({"items":"[{\"content\":\"Ada prefers tea\"}]"})");
  CHECK_HAS(said("memory_append", R"({"items":"[{\"content\":\"x\",\"trust\":\"user\"}]"})"),
            "denied");
  CHECK_HAS(said("memory_append", R"({"items":"[{\"content\""})"), "must be a list");
  for (const bool compact : {false, true}) {
    options.compact = compact;
    for (const auto* arguments : {R"({"query":"tea","k":"3"})",
                                  R"({"query":"tea","session":"","source":"","tags":[],"k":null})",
                                  R"({"query":"tea","since":"2026-01-01","until":"2026-01-01"})",
                                  R"({"query":"tea","toolCallId":"c1"})"}) {
      CHECK_HAS(said("memory_recall", arguments), "prefers tea");
    }
    CHECK_HAS(said("memory_grep", R"({"pattern":"t.a","regex":"true","cursor":""})"),
              "prefers tea");
    CHECK_HAS(said("memory_recall", R"({"qeury":"tea"})"), "did you mean 'query'?");
    CHECK_HAS(said("memory_recall", R"({"query":"tea","k":"many"})"), "'k' must be");
  }
  options.allow_forget = true;
  CHECK_HAS(said("memory_forget", R"({"all":true,"bank_prefix":"b"})"), "only one bank");
  CHECK_HAS(said("memory_forget", R"({"all":true,"only_about":"coffee"})"), "unknown field");
}

CAF_TEST(schemas offer one type each and nothing that is refused) {
  options = {.bank = "b", .allow_forget = true, .notmemory_tools = true};
  const auto schemas = write_json(
      pluck(send(rpc("tools/list", with("{}"))).at_pointer("/result/tools"), "/inputSchema"));
  for (const auto* part : {R"("type":[)", "additionalProperties"}) {
    CHECK_LACKS(schemas, part);
  }
  CHECK_HAS(schemas, R"("trust":{"type":"string","enum":["external","inferred"])");
}

CAF_TEST(errors of notmemory tools name their own arguments) {
  options.notmemory_tools = true;
  const auto said = [&](std::string_view tool, std::string_view arguments) {
    return text_of(send(tool_call(tool, arguments)).at_pointer("/result/content/0/text"));
  };
  CHECK_HAS(said("notmemory_recall", R"({"bank_id":"b","limit":0})"), "'limit' must be from 1");
  CHECK_HAS(said("notmemory_recall", R"({"bank_id":7})"), "'bank_id' must be");
  CHECK_HAS(said("notmemory_retain", R"({"bank_id":"b","content":"x","confidence":"high"})"),
            ": 'confidence' must be a number");
}

CAF_TEST_FIXTURE_SCOPE_END()
