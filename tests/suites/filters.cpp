#define CAF_SUITE filters

// The filters on metadata, tags, author and role.

#include "tests/support/chat.hpp"

#include <random>

namespace {

struct filtering : chat {
  json::array where(std::string_view condition) {
    return listed(fmt::format(R"({{"limit":1000,"where":{}}})", condition));
  }
  std::string refusal_of(std::string_view condition) {
    return error_of("list", fmt::format(R"({{"where":{}}})", condition));
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(filters_tests, filtering)

CAF_TEST(each operator of where) {
  note("a", R"({"metadata":{"user":"u7","n":1,"doc":{"lang":"en"},"seen":["x","y"]}})");
  note("b",
       R"({"metadata":{"user":"u8","n":2.5,"doc":{"lang":"de"},"gone":null,"pair":[1,{"k":2}]}})");
  note("c", R"({"metadata":{"user":"Jos\u00e9","n":"3","big":9007199254740993}})");
  note("d");
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"user":"u7"})", "a"},
      {R"({"user":"U7"})", ""},
      {R"({"user":"Jose\u0301"})", "c"},
      {R"({"doc.lang":"de"})", "b"},
      {R"({"doc":{"lang":"de"}})", "b"},
      {R"({"n":1.0})", "a"},
      {R"({"n":3})", ""},
      {R"({"pair":[1.0,{"k":2.0}]})", "b"},
      {R"({"big":9007199254740992})", ""},
      {R"({"big":9007199254740993})", "c"},
      {R"({"seen":"y"})", "a"},
      {R"({"seen":["x","y"]})", "a"},
      {R"({"gone":null})", "b"},
      {R"({"user":{"$eq":"u8"}})", "b"},
      {R"({"user":{"$ne":"u8"}})", "acd"},
      {R"({"user":{"$in":["u7","u8"]}})", "ab"},
      {R"({"user":{"$in":[]}})", ""},
      {R"({"user":{"$nin":["u7","u8"]}})", "cd"},
      {R"({"n":{"$gt":1}})", "b"},
      {R"({"n":{"$gte":1,"$lt":2.5}})", "a"},
      {R"({"n":{"$lte":"3"}})", "c"},
      {R"({"doc":{"$exists":true}})", "ab"},
      {R"({"user":{"$exists":false}})", "d"},
      {R"({"user":"u7","n":2.5})", ""},
      {R"({"$or":[{"user":"u7"},{"n":2.5}]})", "ab"},
      {R"({"$and":[{"n":{"$gt":0}},{"$not":{"user":"u7"}}]})", "b"},
      {"{}", "abcd"}};
  for (const auto& [condition, expected] : cases) {
    std::string found;
    for (const auto& each : where(condition)) {
      found += text_of(each);
    }
    CAF_CHECK_EQUAL(condition + found, condition + expected);
  }
}

CAF_TEST(the index finds what a reading of every item finds) {
  std::mt19937 random(7);
  std::vector<std::pair<int, int>> values;
  json::array items;
  for (int number = 0; number < 300; ++number) {
    const auto [user, score] = values.emplace_back(random() % 9, int(random() % 2001) - 1000);
    items.push_back(with(R"({"content":$,"metadata":{"user":$,"score":$}})", std::to_string(number),
                         user, score));
  }
  call("append", R"({"items":$})", items);
  for (int round = 0; round < 60; ++round) {
    const int user = static_cast<int>(random() % 10);
    const int low = values[random() % values.size()].second;
    const int high = low + static_cast<int>(random() % 400);
    json::array expected;
    for (std::size_t number = 0; number < values.size(); ++number) {
      const auto [its_user, score] = values[number];
      if (its_user == user || (score >= low && score < high)) {
        expected.push_back(as_json(std::to_string(number)));
      }
    }
    CAF_CHECK(where(fmt::format(R"({{"$or":[{{"user":{}}},{{"score":{{"$gte":{},"$lt":{}}}}}]}})",
                                user, low, high)) == expected);
  }
}

CAF_TEST(a filter applies before the cut and in every read) {
  for (int number = 0; number < 30; ++number) {
    note(fmt::format("tea tea tea {}", number), R"({"metadata":{"user":"other"}})");
  }
  note("she once had a cup of tea with us", R"({"metadata":{"user":"u7"}})");
  call("set_fact", R"({"subject":"a","name":"drink","value":"tea","metadata":{"user":"other"}})");
  const auto* hers = R"(["she once had a cup of tea with us"])";
  CHECK_JSON(recalled("tea", R"({"k":1,"where":{"user":"u7"}})"), hers);
  CHECK_JSON(pluck(call("export_items", R"({"where":{"user":"u7"}})").at("items"), "/content"),
             hers);
  CAF_CHECK_EQUAL(
      call("grep", R"({"pattern":"tea","where":{"user":"u7"}})").at("hits").as_array().size(), 1U);
  CHECK_JSON(call("facts", R"({"where":{"user":"u7"}})").at("facts"), "[]");
  const auto packed = write_json(call("context", R"({"budget":999,"where":{"user":"u7"}})"));
  CHECK_HAS(packed, "cup of tea");
  CHECK_LACKS(packed, "tea tea");
}

CAF_TEST(any tags and author and role) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  note("a", R"({"tags":["x"]})");
  note("b", R"({"tags":["y","z"]})");
  call("append", R"({"agent":"ann","items":[{"content":"c","tags":["z"]}]})");
  add({user_says("question"), model_says("answer")});
  CHECK_JSON(listed(R"({"any_tags":["x","y"]})"), R"(["a","b"])");
  CHECK_JSON(listed(R"({"any_tags":["x","y"],"tags":["z"]})"), R"(["b"])");
  CHECK_JSON(listed(R"({"author":"ann"})"), R"(["c"])");
  CHECK_JSON(listed(R"({"role":"assistant"})"), R"(["answer"])");
  CHECK_JSON(recalled("question answer a", R"({"role":"user"})"), R"(["question"])");
}

CAF_TEST(hidden items are for admins and never for prompts) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  note("expired", R"({"expires_at":"2026-01-01T00:01:00Z","session":"s"})");
  call("retract", R"({"ids":[$]})", note("retracted"));
  call("forget", R"({"ids":[$]})", note("erased"));
  advance(1h);
  CHECK_JSON(listed(), "[]");
  const auto hidden = call("list", R"({"include_hidden":true})").at("items");
  CHECK_JSON(pluck(hidden, "/content"), R"(["expired","retracted"])");
  CHECK_JSON(pluck(hidden, "/hidden"), R"(["expired","retracted"])");
  CHECK_JSON(call("sessions").at("sessions"), "[]");
  CHECK_JSON(pluck(call("sessions", R"({"include_hidden":true})").at("sessions"), "/name"),
             R"(["s"])");
  for (const auto* op : {"list", "recall", "export_items", "sessions"}) {
    CHECK_HAS(error_of(op, R"({"agent":"ann","include_hidden":true})"), "denied");
  }
  CHECK_HAS(error_of("context", R"({"budget":99,"include_hidden":true})"), "invalid_argument");
}

CAF_TEST(a malformed or huge where is refused with its cause) {
  note("a");
  CHECK_HAS(refusal_of(R"({"n":{"$regex":"a"}})"), "unknown operator '$regex'");
  CHECK_HAS(refusal_of(R"({"n":{"$in":3}})"), "takes a list");
  CHECK_HAS(refusal_of(R"({"n":{"$gt":[1]}})"), "takes a number or text");
  CHECK_HAS(refusal_of(R"({"n":{"$gt":1,"m":2}})"), "unknown operator 'm'");
  CHECK_HAS(refusal_of(R"({"$or":[]})"), "one or more conditions");
  CHECK_HAS(refusal_of(R"({"$or":[{}]})"), "not empty");
  CHECK_HAS(refusal_of(R"({"$gt":1})"), "in place of a field");
  CHECK_HAS(refusal_of("[]"), "invalid_argument");
  CHECK_HAS(refusal_of(repeated(R"({"$not":)", 20) + R"({"a":1})" + repeated("}", 20)),
            "too_large: 'where' nests deeper than 16");
  CHECK_HAS(refusal_of(R"({"n":{"$in":[0)" + repeated(",1", 5000) + "]}}"), "too_large");
  CHECK_HAS(error_of("list", R"({"bank":"none","where":{"$or":1}})"), "invalid_argument");
  CHECK_HAS(error_of("sync", R"({"session":"s","budget":99,"where":{"$or":1},
                                 "messages":[{"role":"user","content":"x"}]})"),
            "invalid_argument");
  CHECK_JSON(listed(), R"(["a"])");
}

CAF_TEST_FIXTURE_SCOPE_END()
