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
