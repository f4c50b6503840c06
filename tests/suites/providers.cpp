#define CAF_SUITE providers

#include "tests/support/chat.hpp"
#include "tests/support/http_stub.hpp"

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

CAF_TEST(a model that cannot work is refused at the start) {
  settings.models.summariser = "gpt-4o";
  CHECK_HAS(runtime::open(settings).error().message, "must be provider/model");
}

CAF_TEST_FIXTURE_SCOPE_END()
