#define CAF_SUITE real_model

#include "tests/support/chat.hpp"

CAF_TEST_FIXTURE_SCOPE(real_model_tests, chat)

// Optional: `./dev test-model` serves a small model and runs it. A model this small writes poorly,
// so this checks that whatever it writes is used soundly.
CAF_TEST(a real model summarises and proposes facts) {
  const char* url = std::getenv("MEMACTOR_TEST_MODEL_URL");
  CAF_REQUIRE(url != nullptr);
  settings.models = {.summariser = "llamacpp/HuggingFaceTB/SmolLM2-360M-Instruct",
                     .summariser_url = url,
                     .timeout_seconds = 280};
  settings.limits.timeout_ms = 590'000;
  const auto ids = add({user_says("I am Kim. I live in Oslo, and my booking is AB12CD."),
                        model_says("Noted, Kim.")});
  const auto found = call("extract_facts", R"({"session":"s","subject":"Kim"})");
  CAF_MESSAGE(write_json(found));
  CAF_CHECK(found.at("facts").as_array().size() + found.at("rejected").to_number<std::size_t>() >
            0);
  for (const auto& sources : pluck(found.at("facts"), "/derived_from")) {
    CAF_CHECK(std::ranges::count(ids, sources.at(0)) == 1);
  }
  add(numbered_turns(2, 30));
  std::atomic<int> stopgaps = -1;
  auto watching = memory().subscribe(
      [&](const trace_event& event) { stopgaps = static_cast<int>(event.counts.at("stopgaps")); },
      {.types = {trace_type::compaction}});
  compact(2000);
  watching.cancel();
  CAF_CHECK_EQUAL(stopgaps.load(), 0);
  const auto reply = prompt(2000);
  CAF_MESSAGE(write_json(reply.at("messages").at(0)));
  CHECK_HAS(write_json(reply), "AB12CD");
  CAF_CHECK_EQUAL(originals(reply).size(), 30U);
}

CAF_TEST_FIXTURE_SCOPE_END()
