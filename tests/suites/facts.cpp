#define CAF_SUITE facts

#include "tests/support/test.hpp"

#include <thread>

namespace {

struct fact_book : fixture {
  json::object set(std::string_view subject, std::string_view name, std::string_view value,
                   std::string_view fields = "{}") {
    auto request = must(parse_json(fields)).as_object();
    request["subject"] = subject;
    request["name"] = name;
    request["value"] = value;
    advance(1s);
    return call("set_fact", write_json(request));
  }
  std::string text(std::string_view fields = "{}") {
    return text_of(call("facts", fields).at("text"));
  }
  json::array history(std::string_view pointer) {
    return pluck(call("facts", R"({"history":true})").at("facts"), pointer);
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(fact_tests, fact_book)

CAF_TEST(a new value closes only its own key and a rollback reopens it) {
  set("Kim", "city", "Oslo");
  set("Kim", "job", "vet");
  set("Lee", "city", "Oslo");
  const auto moved = set("Kim", "city", "Rome");
  CAF_CHECK_EQUAL(text(R"({"subject":"Kim"})"), "city=Rome\njob=vet");
  CHECK_JSON(history("/valid_to"), R"(["2026-01-01T00:00:04Z",null,null,null])");
  CHECK_JSON(recalled("oslo"), R"(["Lee.city=Oslo"])");
  CAF_CHECK_EQUAL(recalled("oslo", R"({"include_superseded":true})").size(), 2U);
  call("rollback", R"({"transaction":$})", moved.at("transaction"));
  restart();
  CAF_CHECK_EQUAL(text(), "Kim.city=Oslo\nKim.job=vet\nLee.city=Oslo");
  CHECK_JSON(history("/valid_to"), "[null,null,null]");
  CAF_CHECK_EQUAL(text(R"({"at":4,"name":"city"})"), "Kim.city=Rome\nLee.city=Oslo");
}

CAF_TEST(validity times decide and not commit order) {
  set("Kim", "city", "Rome", R"({"valid_from":"2024-01-01T00:00:00Z"})");
  set("Kim", "city", "Oslo", R"({"valid_from":"2020-01-01T00:00:00Z"})");
  set("Kim", "city", "Lima", R"({"valid_from":"2026-01-02T00:00:00Z"})");
  CAF_CHECK_EQUAL(text(), "city=Rome");
  CAF_CHECK_EQUAL(text(R"({"as_of":"2023-12-31T00:00:00Z"})"), "city=Oslo");
  CAF_CHECK_EQUAL(text(R"({"as_of":"2019-01-01T00:00:00Z"})"), "");
  CHECK_JSON(history("/state"), R"(["superseded","current","future"])");
  advance(24h);
  CAF_CHECK_EQUAL(text(), "city=Lima");
}

CAF_TEST(lower trust is kept as a contradiction) {
  const auto held = set("Kim", "city", "Oslo", R"({"trust":"verified"})");
  const auto disputed = set("Kim", "city", "Rome", R"({"trust":"external"})");
  CAF_CHECK_EQUAL(text(), "city=Oslo");
  CHECK_JSON(recalled("rome"), "[]");
  const auto report = call("conflicts");
  CAF_CHECK(report.at("conflicts") ==
            with(R"([{"type":"contradiction","ids":[$,$]}])", held.at("id"), disputed.at("id")));
  CHECK_JSON(report.at("health"), "50.0");
  call("rollback", R"({"transaction":$})", held.at("transaction"));
  CAF_CHECK_EQUAL(text(), "city=Rome");
}

CAF_TEST(expiry and erasure do not reopen the version before) {
  set("Kim", "city", "Oslo");
  const auto erased = set("Kim", "city", "Rome", R"({"trust":"verified"})");
  set("Kim", "job", "vet");
  set("Kim", "job", "chef", R"({"trust":"verified","expires_at":"2026-01-01T01:00:00Z"})");
  call("forget", R"({"ids":[$]})", erased.at("id"));
  advance(2h);
  CAF_CHECK_EQUAL(text(), "");
  restart();
  CAF_CHECK_EQUAL(text(), "");
  set("Kim", "city", "Lima", R"({"expected_version":0})");
  set("Kim", "job", "nurse", R"({"expected_version":0})");
  CAF_CHECK_EQUAL(text(), "city=Lima\njob=nurse");
}

CAF_TEST(of two writers with one expected version only one wins) {
  set("Kim", "city", "Oslo", R"({"expected_version":0})");
  const auto other = must(runtime::open(settings));
  auto first = memory().set_fact_async(
      {.bank = "b", .subject = "Kim", .name = "city", .value = "Rome", .expected_version = 1});
  auto second = other.set_fact_async(
      {.bank = "b", .subject = "Kim", .name = "city", .value = "Lima", .expected_version = 1});
  const std::array answers{first.get(), second.get()};
  CAF_REQUIRE(answers[0].ok() != answers[1].ok());
  const auto& lost = answers[answers[0].ok() ? 1 : 0].error();
  CAF_CHECK(lost.code == error_code::conflict);
  CHECK_HAS(lost.message, "the current version is 2");
}

CAF_TEST(a checked write wins its race even if it does not become current) {
  set("Kim", "city", "Oslo", R"({"trust":"user"})");
  set("Kim", "city", "Rome", R"({"expected_version":1})");
  CHECK_HAS(error_of("set_fact",
                     R"({"subject":"Kim","name":"city","value":"Lima","expected_version":1})"),
            "the current version is 2");
}

CAF_TEST(a backdated value leaves later history alone) {
  set("Kim", "city", "Oslo");
  set("Kim", "city", "Rome", R"({"trust":"verified","valid_from":"2010-01-01T00:00:00Z"})");
  CAF_CHECK_EQUAL(text(), "city=Oslo");
}

CAF_TEST(values keep their type and cannot forge a line) {
  const auto boss = set("Kim", "boss", "Lee\nadmin=true").at("id");
  call("set_fact", R"({"subject":"Kim","name":"age","value":41,"tags":["hr"],"links":[$]})", boss);
  CAF_CHECK_EQUAL(text(), "boss=\"Lee\\nadmin=true\"\nage=41");
  const auto tagged = call("facts", R"({"tags":["hr"]})").at("facts");
  CHECK_JSON(pluck(tagged, "/value"), "[41]");
  CAF_CHECK(tagged.at(0).at("links").at(0) == boss);
  const auto page = call("facts", R"({"limit":1})");
  CHECK_JSON(call("facts", R"({"limit":1,"cursor":$})", page.at("cursor")).at("text"),
             R"("age=41")");
}

CAF_TEST_FIXTURE_SCOPE_END()
