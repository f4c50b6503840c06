#define CAF_SUITE injection

// What `recall` puts into a prompt.

#include "tests/support/chat.hpp"

#include <thread>

namespace {

struct remembering : chat {
  /// What was added to a question in a session of its own.
  std::string injected(std::string_view question, std::string_view more = R"({"recall":{}})") {
    auto options = must(parse_json(more));
    options.as_object()["session"] = fmt::format("asking {}", ++asked);
    reply = sync(json::array(1, user_says(question)), 4000, write_json(options));
    call("forget", R"({"session":$})", options.at("session"));
    return text_of(reply.at("messages").at(0).at("content")).substr(question.size());
  }

  /// Texts about the same numbered topic get the same vector, whatever their words.
  void use_topic_embedder() {
    settings.embed = [](const strings& texts) {
      std::vector<std::vector<float>> vectors;
      for (const auto& text : texts) {
        auto& vector = vectors.emplace_back(32);
        vector.at(static_cast<std::size_t>(std::ranges::count(text, '!'))) = 1;
      }
      return vectors;
    };
  }

  json::object reply;
  int asked = 0;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(injection_tests, remembering)

CAF_TEST(a line says who and when and no tool noise or withdrawn wish gets in) {
  call("grant", R"({"grantee":"assistant","role":"write","max_trust":"user"})");
  const auto* old = R"({"session":"old","agent":"assistant"})";
  add({user_says("Contact me by email."),
       with(
           R"({"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"memory_set_fact","arguments":"{\"name\":\"contact_method\"}"}}]})"),
       tool_says("a", R"({"contact":"saved","hash":"9f3c2ab7"})"),
       user_says("Only contact me after noon, since I work nights at the harbour.")},
      old);
  for (const bool had_a_value : {false, true}) {
    const auto set = [&](const char* value) {
      advance(24h);
      call("set_fact", R"({"subject":"kim","name":"contact_method","value":$})", value);
    };
    if (had_a_value) {
      set("email");
    }
    set("phone");
    for (const auto* options : {R"({"recall":{}})", R"({"query":"contact after noon"})"}) {
      const auto text = injected("Can we contact them after noon?", options);
      CHECK_HAS(text, "[user, 2026-01-01] Only contact me after noon");
      CHECK_HAS(text, "kim.contact_method=phone");
      for (const auto* noise : {"email", "memory_set_fact", "9f3c2ab7", "assistant"}) {
        CHECK_LACKS(text, noise);
      }
    }
  }
}

CAF_TEST(a fact does not replace what answers another question) {
  note("The Oslo office closes at five.");
  for (const auto* city : {"Oslo", "Rome"}) {
    advance(1h);
    call("set_fact", R"({"subject":"kim","name":"city","value":$})", city);
  }
  CHECK_HAS(injected("When does the Oslo office close?"), "closes at five");
}

CAF_TEST(one shared word replaces nothing) {
  note("Never run migrations on the database without a backup");
  note("Bob's email is bob@x.example");
  advance(1h);
  call("set_fact", R"({"subject":"billing","name":"database","value":"postgres"})");
  call("set_fact", R"({"subject":"alice","name":"email","value":"a@y.example"})");
  CHECK_HAS(injected("database?"), "without a backup");
  CHECK_HAS(injected("email?"), "bob@x.example");
}

CAF_TEST(a dialogue is recalled beside a question that matches it) {
  add({user_says("The invoice from Acme is late"), model_says("I will chase the Acme invoice")},
      R"({"session":"old"})");
  CHECK_HAS(injected("Acme invoice?", R"({"query":"invoice"})"),
            "[inferred, assistant, 2026-01-01] I will chase");
}

CAF_TEST(a prompt finds by meaning what recall finds) {
  use_topic_embedder();
  for (std::size_t topic = 1; topic <= 20; ++topic) {
    note(fmt::format("n{}{}", topic, std::string(topic, '!')));
  }
  call("reindex");
  for (std::size_t topic = 1; topic <= 20; ++topic) {
    const auto question = "Tell more" + std::string(topic, '!');
    const auto text = injected(question);
    CHECK_HAS(text, text_of(recalled(question).at(0)));
    CAF_CHECK_EQUAL(std::ranges::count(text, '['), 1);
  }
  CAF_CHECK_EQUAL(injected("Something else entirely"), "");
}

CAF_TEST(a hanging embedder costs only its share of the deadline) {
  const auto held = std::make_shared<std::atomic<bool>>(true);
  settings.embed = [held](const strings& texts) {
    held->wait(true);
    return std::vector(texts.size(), std::vector<float>{1});
  };
  note("The locker code is 4471.");
  CHECK_HAS(injected("What is the locker code?", R"({"recall":{},"timeout_ms":2000})"), "4471");
  CAF_CHECK_EQUAL(reply.at("warnings").as_array().size(), 1U);
  *held = false;
  held->notify_all();
}

CAF_TEST(a question above the models ceiling is not embedded) {
  const auto leaked = std::make_shared<std::atomic<bool>>(false);
  settings.embed = [leaked](const strings& texts) {
    *leaked = *leaked || texts.front().find("zqx") != std::string::npos;
    return std::vector(texts.size(), std::vector<float>{1});
  };
  note("The locker code is 4471.");
  CHECK_HAS(injected("The zqx locker code?", R"({"recall":{},"sensitivity":"restricted"})"),
            "4471");
  CAF_CHECK(!*leaked);
}

CAF_TEST(nothing is injected for an unrelated question) {
  for (int number = 0; number < 10; ++number) {
    note(fmt::format("Service {} is deployed on Fridays.", number));
  }
  CAF_CHECK_EQUAL(injected("What is the weather in Paris today?"), "");
  CHECK_JSON(
      call("context", R"({"budget":999,"recall":{"query":"weather in Paris"}})").at("messages"),
      "[]");
  CAF_CHECK_EQUAL(call("context", R"({"budget":999,"recall":{"query":"deployed","k":3}})")
                      .at("kept")
                      .as_array()
                      .size(),
                  3U);
  CHECK_HAS(error_of("context", R"({"budget":999,"recall":{}})"), "needs a 'query'");
}

CAF_TEST(the filters and limits of a recall are its own) {
  note("The launch is in May.", R"({"tags":["plan"]})");
  note("The launch party is on a boat.");
  note(repeated("Filler about nothing. ", 400) + "The launch budget is 90,000. " +
       repeated("More filler. ", 400));
  const auto tagged = injected("When is the launch?", R"({"recall":{"tags":["plan"]}})");
  CHECK_HAS(tagged, "in May");
  CHECK_LACKS(tagged, "boat");
  const auto passage = injected("What is the launch budget?");
  CHECK_HAS(passage, "The launch budget is 90,000.");
  CAF_CHECK(passage.size() < 1200);
  CAF_CHECK_EQUAL(injected("When is the launch?", R"({"recall":{"budget":5}})"), "");
  CAF_CHECK_EQUAL(injected("When is the launch?", R"({"recall":{"min_score":2}})"), "");
  CHECK_HAS(error_of("sync", R"({"session":"s","budget":99,"messages":[$],"recall":{"k":0}})",
                     user_says("x")),
            "'k' must be");
  CHECK_JSON(history(), "[]");
}

CAF_TEST(what is in the prompt is not recalled into it) {
  const json::array said{user_says("My locker is number 12."), model_says("Noted."),
                         user_says("Which locker is mine?")};
  CAF_CHECK(sync(said, 4000, R"({"recall":{}})").at("messages") == said);
}

CAF_TEST(other banks are searched within the callers rights and forgotten too) {
  const auto id =
      call("append", R"({"bank":"team","items":[{"content":"The locker code is zqx."}]})")
          .at("ids")
          .at(0);
  const auto* options = R"({"recall":{"banks":["b","team"]}})";
  const auto first = sync(json::array(1, user_says("The locker code?")), 4000, options);
  CHECK_HAS(write_json(first.at("messages")), "code is zqx");
  CAF_CHECK(first.at("kept").as_array().back() == id);
  auto messages = first.at("messages").as_array();
  messages.insert(messages.end(), {model_says("There."), user_says("Thanks a lot.")});
  restart();
  CAF_CHECK(sync(messages, 4000, options).at("messages") == messages);
  call("forget", R"({"bank":"team","ids":[$]})", id);
  CHECK_LACKS(write_json(sync(messages, 4000, options)), "zqx");
  CAF_CHECK_EQUAL(history().size(), 3U);
  CHECK_LACKS(stored_bytes(), "zqx");
  call("grant", R"({"grantee":"ann","role":"read"})");
  CHECK_HAS(error_of("context",
                     R"({"agent":"ann","session":"s","budget":999,"recall":{"banks":["team"]}})"),
            "denied");
}

CAF_TEST_FIXTURE_SCOPE_END()
