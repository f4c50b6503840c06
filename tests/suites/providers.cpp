#define CAF_SUITE providers

#include "providers/span_exporter.hpp"
#include "tests/support/chat.hpp"
#include "tests/support/http_stub.hpp"
#include "tests/support/recorder.hpp"

namespace {

std::string completion_of(std::string_view text, std::string_view finish = "stop") {
  return http_stub::reply(
      200, write_json(with(R"({"choices":[{"finish_reason":$,"message":{"role":"assistant",
      "reasoning_content":"private thoughts","content":$}}]})",
                           finish, text)));
}

json::value body_of(const std::string& request) {
  return must(parse_json(request.substr(request.find("\r\n\r\n") + 4)));
}

struct remote_model : chat {
  /// The text of the one summary that a fresh session gets.
  std::string summary_from(const http_stub& server, const std::string& model = "groq/a/b") {
    restart();
    settings.models.summariser = model;
    settings.models.summariser_url = server.url;
    return next_summary();
  }

  std::string next_summary() {
    const auto session = std::to_string(++sessions);
    add(numbered_turns(0, 40), write_json(with(R"({"session":$})", session)));
    const auto id =
        call("compact", R"({"session":$,"budget":3000})", session).at("summaries").at(0);
    return text_of(call("get", R"({"id":$})", id).at("item").at("content"));
  }

  int sessions = 0;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(provider_tests, remote_model)

CAF_TEST(the content field is stored whatever it says) {
  ::setenv("GROQ_API_KEY", "sk-zqx", 1);
  settings.trace_file = folder.path("trace.jsonl");
  http_stub server(
      {completion_of("The call gave 401 Unauthorized."), http_stub::reply(401, "bad key sk-zqx")});
  const auto text = summary_from(server);
  CHECK_HAS(text, "401 Unauthorized");
  CHECK_LACKS(text, "private thoughts");
  for (const auto* part : {"POST /v1/chat/completions ", "Authorization: Bearer sk-zqx\r\n",
                           R"("model":"a/b")", R"("max_tokens":)"}) {
    CHECK_HAS(server.requests().at(0), part);
  }
  const auto refused = error_of("ask", R"({"question":"topic"})");
  CHECK_HAS(refused, "status 401");
  restart();
  CHECK_LACKS(refused + folder.all_bytes(), "sk-zqx");
}

CAF_TEST(anthropic has its own protocol) {
  ::setenv("ANTHROPIC_API_KEY", "key", 1);
  http_stub server(
      {http_stub::reply(529, "{}"),
       http_stub::reply(200, R"({"type":"message","role":"assistant","stop_reason":"end_turn",
      "content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"In short."}]})")});
  CAF_CHECK(summary_from(server, "anthropic/m").starts_with("In short."));
  for (const auto* part : {"POST /v1/messages ", "x-api-key: key\r\n",
                           "anthropic-version: ", R"("system":"Summarise)"}) {
    CHECK_HAS(server.requests().at(1), part);
  }
}

CAF_TEST(a model has room to think) {
  http_stub server(http_stub::responder([](const std::string& request) {
    const bool has_room = body_of(request).at("max_tokens").to_number<int>() > 4000;
    return has_room ? completion_of("<think>hm</think>In short.")
                    : completion_of("<think>hm", "length");
  }));
  CAF_CHECK(summary_from(server, "ollama/qwen3").starts_with("In short."));
}

CAF_TEST(a model that gives nothing has failed and shows) {
  http_stub fallback({completion_of("From the fallback.")});
  ::setenv("OLLAMA_BASE_URL", fallback.url.c_str(), 1);
  for (const auto& nothing :
       {completion_of("", "length"), completion_of(" "), completion_of("No.", "content_filter")}) {
    http_stub server({nothing});
    settings.models.fallbacks = {"ollama/m"};
    CHECK_HAS(summary_from(server), "From the fallback.");
    CAF_CHECK_EQUAL(server.requests().size(), 1U);
  }
  http_stub server({completion_of("", "length")});
  settings.models.fallbacks = {};
  summary_from(server);
  recorder later(memory(), {.types = {trace_type::compaction}});
  add(numbered_turns(0, 40));
  CHECK_HAS(write_json(compact(1500).at("warnings")), "spent its whole reply on thinking");
  CHECK_JSON(later.finish().at(0).at("counts").at("stopgaps"), "1");
  CHECK_HAS(write_json(prompt(1000).at("warnings")), "stands in for the model");
  CHECK_HAS(error_of("ask", R"({"question":"topic"})"), "unavailable");
  restart();
  const auto health = call("doctor");
  CAF_CHECK(health.at("healthy") == false);
  CHECK_HAS(write_json(health), "on thinking");
}

CAF_TEST(the dialects of other servers are read) {
  http_stub mistral(
      {completion_of("In sh", "model_length"),
       http_stub::reply(200, R"({"choices":[{"finish_reason":"stop","message":{"content":[
                         {"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"- short"}]}}]})")});
  CAF_CHECK(summary_from(mistral, "mistral/m").starts_with("- short"));

  http_stub azure({completion_of("In short.")});
  azure.url += "/deployments/d?api-version=2026-01-01";
  summary_from(azure, "azure/d");
  CHECK_HAS(azure.requests().at(0),
            "POST /v1/deployments/d/chat/completions?api-version=2026-01-01 ");
  CHECK_HAS(azure.requests().at(0), "User-Agent: memactor/");

  http_stub voyage({http_stub::reply(200, R"({"data":[{"index":0,"relevance_score":1}]})")});
  restart();
  settings.models.reranker = "voyage/m";
  settings.models.reranker_url = voyage.url;
  note("zebra");
  CAF_CHECK(!call("recall", R"({"query":"zebra"})").contains("warnings") &&
            voyage.requests().size() == 1);
}

CAF_TEST(a leaf over the context of a server is split) {
  static constexpr std::uint64_t context = 1024;
  const auto read_whole = std::make_shared<std::string>();
  http_stub server(http_stub::responder([read_whole](const std::string& request) {
    const auto asked = text_of(body_of(request).at_pointer("/messages/1/content"));
    const auto tokens = std::min<std::uint64_t>(asked.size() / 3, context);
    *read_whole += tokens < context ? asked : "";
    return http_stub::reply(200, write_json(with(R"({"usage":{"prompt_tokens":$},
        "choices":[{"finish_reason":"stop","message":{"content":"Part."}}]})",
                                                 tokens)));
  }));
  settings.models.summariser = "ollama/m";
  settings.models.summariser_url = server.url;
  add(numbered_turns(0, 200));
  CAF_CHECK(!compact(3000).contains("warnings"));
  for (const auto* turn : {"Turn 0 ", "Turn 77 ", "Turn 150 "}) {
    CHECK_HAS(*read_whole, turn);
  }
}

CAF_TEST(an embedder with limits gets what it takes) {
  for (const int status : {400, 500}) {
    http_stub server(http_stub::responder([status](const std::string& request) {
      const auto texts = body_of(request).at("input").as_array();
      json::array data;
      for (const auto& text : texts) {
        if (texts.size() > 32 || text.as_string().starts_with("poison")) {
          return http_stub::reply(422, "no");
        }
        if (text.as_string().size() > 1000) {
          return http_stub::reply(status, "input is too large to process");
        }
        data.push_back(with(R"({"index":$,"embedding":[1,2]})", data.size()));
      }
      return http_stub::reply(200, write_json(with(R"({"data":$})", data)));
    }));
    restart();
    settings.store = folder.path(fmt::format("{}.db", status));
    settings.models.embedder.reset();
    json::array items(60, with(R"({"content":"short"})"));
    items.insert(items.begin(), {with(R"({"content":$})", repeated("long ", 600)),
                                 with(R"({"content":"poison"})")});
    call("append", R"({"items":$})", items);
    restart();
    settings.models.embedder = "llamacpp/m";
    settings.models.embedder_url = server.url;
    settings.models.breaker_failures = 1;
    CHECK_JSON(call("reindex").at("embedded"), "61");
    CAF_CHECK(!call("recall", R"({"query":"short"})").contains("warnings"));
    restart();
  }
}

CAF_TEST(a refusal is no outage and may forbid a retry) {
  settings.models.breaker_failures = 1;
  http_stub server({http_stub::reply(400, "no"), completion_of("In short.")});
  CHECK_LACKS(summary_from(server), "In short.");
  CHECK_HAS(next_summary(), "In short.");
  http_stub forbidding({http_stub::reply(503, "{}", "x-should-retry: false\r\n")});
  summary_from(forbidding);
  CAF_CHECK_EQUAL(forbidding.requests().size(), 1U);
}

CAF_TEST(passing faults are retried) {
  const auto good = completion_of("In short.");
  http_stub server({http_stub::reply(429, "{}", "retry-after-ms: 1\r\n"),
                    http_stub::reply(500, "{}", "retry-after-ms: 1\r\n"),
                    good.substr(0, good.size() - 9), good});
  settings.models.retries = 3;
  CHECK_HAS(summary_from(server), "In short.");
  CAF_CHECK_EQUAL(server.requests().size(), 4U);
}

CAF_TEST(a wait past the deadline is not begun) {
  http_stub server(
      {http_stub::reply(429, "{}", "Retry-After: 3600\r\n"), completion_of("In short.")});
  CHECK_LACKS(summary_from(server), "In short.");
  CAF_CHECK_EQUAL(server.requests().size(), 1U);
}

CAF_TEST(a reply that was cut short escalates to bullets and the name of the cap is learnt) {
  http_stub server({completion_of("In sh", "length"),
                    http_stub::reply(400, "unknown max_completion_tokens"),
                    completion_of("- short")});
  CHECK_HAS(summary_from(server, "openai/m"), "- short");
  CHECK_HAS(server.requests().at(2), "bullet");
  CHECK_HAS(server.requests().at(2), R"("max_tokens":)");
}

CAF_TEST(a small cap is tried under both names and after a 413) {
  const auto wrong_name = http_stub::reply(400, "use max_completion_tokens, not max_tokens");
  http_stub strict({wrong_name, http_stub::reply(400, "max_completion_tokens is at most 4096"),
                    wrong_name, completion_of("Within the cap.")});
  CHECK_HAS(summary_from(strict), "Within the cap.");
  http_stub metered({http_stub::reply(413, "over the limit"), completion_of("Within the rate.")});
  CHECK_HAS(summary_from(metered), "Within the rate.");
}

CAF_TEST(a prompt that is too large goes to the fallback) {
  http_stub small({http_stub::reply(400, "over the maximum context length")});
  http_stub fallback({completion_of("From the fallback.")});
  ::setenv("OLLAMA_BASE_URL", fallback.url.c_str(), 1);
  settings.models.fallbacks = {"ollama/m"};
  CHECK_HAS(summary_from(small), "From the fallback.");
  CAF_CHECK_EQUAL(small.requests().size(), 1U);
}

CAF_TEST(an embedder that refuses every text is not healthy) {
  for (const auto* why : {"too many connections", "the input is too large"}) {
    http_stub server(
        http_stub::responder([why](const std::string&) { return http_stub::reply(500, why); }));
    restart();
    settings.models.embedder = "ollama/m";
    settings.models.embedder_url = server.url;
    CHECK_JSON(call("doctor", "{}").at("healthy"), "false");
  }
}

CAF_TEST(a hang falls back and opens the breaker) {
  http_stub hanging({""});
  http_stub fallback({completion_of("From the fallback.")});
  ::setenv("OLLAMA_BASE_URL", fallback.url.c_str(), 1);
  settings.models.timeout_seconds = 1;
  settings.models.fallbacks = {"ollama/m"};
  CHECK_HAS(summary_from(hanging), "From the fallback.");
  for (int i = 0; i < 3; ++i) {
    CHECK_HAS(next_summary(), "From the fallback.");
  }
  CAF_CHECK_EQUAL(hanging.requests().size(), 2U);
}

CAF_TEST(an impatient caller does not open the breaker) {
  note("tea");
  note("green tea");
  const auto ranked = http_stub::reply(
      200, R"({"results":[{"index":0,"relevance_score":1},{"index":1,"relevance_score":0}]})");
  http_stub server({"", ranked});
  restart();
  settings.models.reranker = "cohere/m";
  settings.models.reranker_url = server.url;
  settings.models.breaker_failures = 1;
  CHECK_HAS(write_json(call("recall", R"({"query":"tea","timeout_ms":2000})")), "reranker failed");
  CHECK_LACKS(write_json(call("recall", R"({"query":"tea"})")), "reranker failed");
}

CAF_TEST(loopback is never reached through a proxy) {
  http_stub proxy({http_stub::reply(502, "")});
  http_stub server({http_stub::reply(200, "{}")});
  ::setenv("http_proxy", proxy.url.c_str(), 1);
  ::unsetenv("no_proxy");
  ::unsetenv("NO_PROXY");
  const auto port_and_path = server.url.substr(server.url.rfind(':'));
  for (const auto* start : {"http://127.0.0.1", "http://LocalHost", "http://ann@127.0.0.1"}) {
    const auto reply =
        detail::send_once({start + port_and_path}, detail::after_seconds(20), [] { return false; });
    CAF_CHECK_EQUAL(reply.status, 200);
  }
  ::unsetenv("http_proxy");
}

CAF_TEST(a reply that is too large says so) {
  http_stub server({http_stub::reply(200, "12345")});
  CAF_CHECK_EQUAL(detail::send_once({.url = server.url, .max_reply_bytes = 4},
                                    detail::after_seconds(20), [] { return false; })
                      .body,
                  "the reply is larger than 4 bytes");
}

CAF_TEST(closing does not try a broken collector again) {
  http_stub collector({"HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\n"});
  detail::span_exporter({.endpoint = collector.url}, "1").add({"span"});
  CAF_CHECK_EQUAL(collector.requests().size(), 1U);
}

CAF_TEST(an event stream neither repeats an event nor loses one in silence) {
  const auto event = [](std::string_view id, std::string_view bank) {
    return fmt::format(
        "id: {}\ndata: {}\n", id,
        write_json(to_json(trace_event{.type = trace_type::purge, .bank = std::string(bank)})));
  };
  // The first stream breaks just before the blank line that ends its event.
  http_stub server({http_stub::reply(200, "id: 0\n\n" + event("1", "a")),
                    http_stub::reply(200, "id: 0\n\n" + event("1", "a") + "\n" +
                                              event("2", repeated("b", 2U << 20U)) + "\n" +
                                              event("3", "c") + "\n"),
                    http_stub::reply(200, "")});
  const auto client = must(runtime::open({.store = server.url}));
  recorder heard(client);
  CAF_REQUIRE(eventually([&] { return server.requests().size() > 2; }));
  CHECK_HAS(server.requests().at(1), "Last-Event-ID: 0\r\n");
  CHECK_JSON(pluck(heard.finish(), "/type"), R"(["purge","missed","purge"])");
}

CAF_TEST(a model that cannot work is refused at the start) {
  settings.models.summariser = "gpt-4o";
  CHECK_HAS(runtime::open(settings).error().message, "must be provider/model");
}

CAF_TEST_FIXTURE_SCOPE_END()
