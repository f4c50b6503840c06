#define CAF_SUITE extraction

#include "tests/support/chat.hpp"

namespace {

struct extracting : chat {
  struct script {
    std::mutex mutex;
    std::string reply = "[]";
    strings prompts;
  };

  extracting() {
    settings.language_model = [shared = model](const model_prompt& prompt) {
      const std::scoped_lock lock(shared->mutex);
      shared->prompts.push_back(prompt.user);
      return shared->reply;
    };
  }

  void will_reply(std::string reply) const {
    const std::scoped_lock lock(model->mutex);
    model->reply = std::move(reply);
  }
  strings prompts() const {
    const std::scoped_lock lock(model->mutex);
    return model->prompts;
  }
  json::object extract(std::string_view said, std::string reply, std::string_view more = "{}") {
    advance(1h);
    add(json::array(1, user_says(said)), more);
    will_reply(std::move(reply));
    return again();
  }
  json::object again() { return call("extract_facts", R"({"session":"s","subject":"kim"})"); }
  std::string facts() { return text_of(call("facts").at("text")); }

  std::shared_ptr<script> model = std::make_shared<script>();
};

constexpr auto by_phone = R"([{"name":"contact_method","value":"phone","sources":[1]}])";
constexpr auto no_contact = R"([{"name":"contact_method","value":null,"sources":[1]}])";

} // namespace

CAF_TEST_FIXTURE_SCOPE(extraction_tests, extracting)

CAF_TEST(the model sees the known facts and only new turns and can update and retract) {
  call("set_fact", R"({"subject":"kim","name":"Contact_Method","value":"email"})");
  call("set_fact", R"({"subject":"kim","name":"pin","value":"zqx","sensitivity":"restricted"})");
  extract("Ring me instead.", "[]");
  CHECK_HAS(prompts().back(), R"({"contact_method":"email"})");
  extract("I mean it: ring me.", by_phone);
  CHECK_LACKS(prompts().back(), "Ring me instead.");
  CHECK_HAS(facts(), "Contact_Method=phone");
  restart();
  CHECK_JSON(again().at("transaction"), "null");
  CAF_CHECK_EQUAL(prompts().size(), 2U);

  const auto withdrawn = extract("Do not contact me at all.", no_contact);
  CAF_CHECK_EQUAL(withdrawn.at("retracted").as_array().size(), 1U);
  CAF_CHECK_EQUAL(facts(), "pin=zqx");
  call("rollback", R"({"transaction":$})", withdrawn.at("transaction"));
  CHECK_HAS(facts(), "Contact_Method=phone");
  CAF_CHECK_EQUAL(again().at("retracted").as_array().size(), 1U);
  CAF_CHECK(verifies());
}

CAF_TEST(less trust retracts nothing) {
  call("set_fact", R"({"subject":"kim","name":"contact_method","value":"email"})");
  CHECK_JSON(extract("Stop.", no_contact, R"({"trust":"external"})").at("rejected"), "1");
  CAF_CHECK_EQUAL(facts(), "contact_method=email");
}

CAF_TEST(turns are read again after an unusable reply) {
  CHECK_JSON(extract("Ring me.", "I cannot say.").at("rejected"), "1");
  will_reply(by_phone);
  again();
  CAF_CHECK_EQUAL(facts(), "contact_method=phone");
}

CAF_TEST(closing a session extracts its facts) {
  settings.models.facts_subject = "kim";
  will_reply(by_phone);
  add(json::array(1, user_says("Ring me.")));
  call("close_session", R"({"session":"s"})");
  CAF_CHECK(eventually([&] { return facts() == "contact_method=phone"; }));
}

CAF_TEST(an idle session has its facts extracted) {
  settings.models.facts_subject = "kim";
  settings.models.facts_idle_seconds = 1;
  will_reply(by_phone);
  add(json::array(1, user_says("Ring me.")));
  advance(2s);
  add(json::array(1, user_says("Still talking.")), R"({"session":"busy"})");
  CAF_CHECK(eventually([&] { return facts() == "contact_method=phone"; }));
  CAF_CHECK_EQUAL(prompts().size(), 1U);
}

CAF_TEST_FIXTURE_SCOPE_END()
