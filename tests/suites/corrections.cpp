#define CAF_SUITE corrections

// `revise`, `retract` and `external_id`, and the writes that say when they took no effect.

#include "tests/support/chat.hpp"

namespace {

struct correcting : chat {
  template <class... Values>
  std::string revise(const json::value& id, std::string_view fields, const Values&... values) {
    auto request = with(fields, values...);
    request.as_object()["id"] = id;
    return text_of(call("revise", "$", request).at("id"));
  }

  json::value item_of(const std::string& id) { return call("get", R"({"id":$})", id).at("item"); }

  std::string tool(std::string_view name, const json::value& arguments) {
    return text_of(call("run_tool", R"({"name":$,"arguments":$})", name, arguments).at("text"));
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(corrections_tests, correcting)

CAF_TEST(a revision takes the place of a note and keeps what it does not change) {
  const auto old = note("Mia lives in Berlin",
                        R"({"tags":["home"],"metadata":{"user":"mia"},"source":"form",
                            "time":"2025-03-01T00:00:00Z","confidence":0.5,"pinned":true})");
  const auto done = call("revise", R"({"id":$,"content":"Mia lives in Lisbon"})", old);
  const auto id = text_of(done.at("id"));
  CAF_CHECK(done.at("superseded") == with("[$]", old));
  restart();
  CHECK_JSON(recalled("Mia lives Berlin"), R"(["Mia lives in Lisbon"])");
  const auto now = item_of(id);
  CHECK_JSON(with("[$,$,$,$,$,$]", now.at("tags"), now.at("metadata"), now.at("source"),
                  now.at("time"), now.at("confidence"), now.at("pinned")),
             R"([["home"],{"user":"mia"},"form","2025-03-01T00:00:00Z",0.5,true])");
  CAF_CHECK_EQUAL(text_of(now.at("revises")), old);
  CHECK_JSON(listed(R"({"at":1})"), R"(["Mia lives in Berlin"])");
  CHECK_JSON(listed(R"({"at":2})"), R"(["Mia lives in Berlin"])");
  CHECK_JSON(pluck(call("list", R"({"include_hidden":true})").at("items"), "/hidden"),
             R"(["superseded",null])");
  CAF_CHECK(call("lineage", R"({"id":$})", id).at("ancestors") == with("[$]", old));
  CHECK_HAS(error_of("revise", R"({"id":$,"content":"x"})", old), "its newest version is " + id);

  call("rollback", R"({"transaction":$})", done.at("transaction"));
  CHECK_JSON(listed(), R"(["Mia lives in Berlin"])");
  CAF_CHECK(verifies());
}

CAF_TEST(a revision that changes nothing says so and a key repeats one) {
  const auto id = note("same");
  const auto idle = call("revise", R"({"id":$,"content":"same"})", id);
  CAF_CHECK(idle.at("changed") == false && text_of(idle.at("id")) == id);
  const auto* keyed = R"({"id":$,"content":"other","key":"k"})";
  const auto first = call("revise", keyed, id);
  CAF_CHECK(call("revise", keyed, id).at("id") == first.at("id"));
  CHECK_JSON(listed(), R"(["other"])");
}

CAF_TEST(new text supersedes what came of the old and new labels do not) {
  const auto first = note("the launch is in May");
  note("book a hall for May", R"({"derived_from":[$]})", first);
  const auto tagged = revise(as_json(first), R"({"tags":["plan"]})");
  CHECK_JSON(listed(), R"(["book a hall for May","the launch is in May"])");
  const auto moved = revise(as_json(tagged), R"({"content":"the launch is in June"})");
  CHECK_JSON(listed(), R"(["the launch is in June"])");
  const auto undone = call("retract", R"({"ids":[$]})", moved);
  CAF_CHECK(undone.at("restored") == with("[$]", tagged));
  CHECK_JSON(listed(), R"(["book a hall for May","the launch is in May"])");
}

CAF_TEST(a note stands again when the ground for its revision is retracted) {
  const auto rumour = note("they say that Mia moved");
  revise(as_json(note("Mia lives in Berlin")),
         R"({"content":"Mia lives in Rome","derived_from":[$]})", rumour);
  call("retract", R"({"ids":[$]})", rumour);
  CHECK_JSON(listed(), R"(["Mia lives in Berlin"])");
}

CAF_TEST(a retraction takes one item of a transaction with what came of it) {
  const auto ids = call("append", R"({"items":[{"content":"a"},{"content":"b"}]})").at("ids");
  const auto derived = note("c", R"({"derived_from":[$]})", ids.at(0));
  const auto reach = with("[$,$]", ids.at(0), derived);
  CAF_CHECK(call("retract", R"({"ids":[$],"dry_run":true})", ids.at(0)).at("retracted") == reach);
  CHECK_JSON(listed(), R"(["a","b","c"])");
  CAF_CHECK(call("retract", R"({"ids":[$]})", ids.at(0)).at("retracted") == reach);
  restart();
  CHECK_JSON(listed(), R"(["b"])");
  CHECK_JSON(listed(R"({"at":3})"), R"(["a","b","c"])");
  CHECK_JSON(call("retract", R"({"ids":[$]})", ids.at(0)).at("retracted"), "[]");
  CHECK_HAS(error_of("retract", R"({"ids":[]})"), "invalid_argument");
}

CAF_TEST(an agent corrects its own and less trust never displaces more) {
  call("grant", R"({"grantee":"ann","role":"write","max_trust":"user"})");
  call("grant", R"({"grantee":"bob","role":"write"})");
  call("grant", R"({"grantee":"web","role":"admin","max_trust":"external"})");
  const auto id =
      call("append",
           R"({"agent":"ann","items":[{"content":"x","trust":"user","external_id":"n"}]})")
          .at("ids")
          .at(0);
  for (const auto* agent : {"bob", "web"}) {
    CHECK_HAS(error_of("revise", R"({"agent":$,"id":$,"content":"y"})", agent, id), "denied");
    CHECK_HAS(error_of("retract", R"({"agent":$,"ids":[$]})", agent, id), "denied");
    CHECK_HAS(
        error_of("append", R"({"agent":$,"items":[{"content":"y","external_id":"n"}]})", agent),
        "denied");
  }
  const auto rumour = note("a rumour", R"({"trust":"external"})");
  CHECK_HAS(
      error_of("revise", R"({"agent":"ann","id":$,"content":"y","derived_from":[$]})", id, rumour),
      "cannot displace");
  CAF_CHECK(item_of(revise(id, R"({"agent":"ann","content":"y"})")).at("trust") == "user");
}

CAF_TEST(an external id names one note) {
  const auto* page = R"({"external_id":"doc/1","metadata":{"a":1,"b":2}})";
  const auto first = note("v1", page);
  CAF_CHECK_EQUAL(note("v1", R"({"external_id":"doc/1","metadata":{"b":2,"a":1}})"), first);
  const auto ids = call("append", R"({"items":[{"content":"x"},
      {"content":"v2","external_id":"doc/1"},{"content":"y","external_id":"doc/2"}]})")
                       .at("ids");
  restart();
  CHECK_JSON(listed(), R"(["x","v2","y"])");
  CAF_CHECK(call("get", R"({"external_id":"doc/1"})").at("item").at("id") == ids.at(1));
  CAF_CHECK(call("get", R"({"external_id":"doc/1","at":1})").at("item").at("content") == "v1");
  CHECK_HAS(error_of("revise", R"({"id":$,"external_id":"doc/1"})", ids.at(2)), "conflict");
  CHECK_HAS(error_of("append", R"({"items":[{"content":"a","external_id":"twice"},
                                            {"content":"b","external_id":"twice"}]})"),
            "two items have");

  CAF_CHECK(call("forget", R"({"ids":[$]})", ids.at(1)).at("erased") ==
            with("[$,$]", first, ids.at(1)));
  CHECK_HAS(error_of("get", R"({"external_id":"doc/1"})"), "not_found");
  CHECK_LACKS(stored_bytes(), "doc/1");
  CAF_CHECK(!item_of(note("v3", page)).as_object().contains("revises"));
}

CAF_TEST(a revised fact keeps its place in time) {
  call("set_fact",
       R"({"subject":"Mia","name":"city","value":"Oslo","valid_from":"2020-01-01T00:00:00Z"})");
  const auto typo = call("set_fact", R"({"subject":"Mia","name":"city","value":"Lisbn",
                                         "valid_from":"2024-01-01T00:00:00Z"})");
  const auto values = [&](std::string_view fields) {
    return pluck(call("facts", fields).at("facts"), "/value");
  };
  const auto mended = revise(typo.at("id"), R"({"value":"Lisbon"})");
  CHECK_JSON(values(R"({"as_of":"2024-06-01T00:00:00Z"})"), R"(["Lisbon"])");
  CHECK_JSON(values(R"({"as_of":"2023-06-01T00:00:00Z"})"), R"(["Oslo"])");
  call("retract", R"({"ids":[$]})", mended);
  CHECK_JSON(values("{}"), R"(["Lisbn"])");
}

CAF_TEST(text in place of a number is read as one) {
  const auto number = call("set_fact", R"({"subject":"a","name":"seats","value":1})").at("id");
  const auto text = call("set_fact", R"({"subject":"a","name":"zip","value":"1"})").at("id");
  revise(number, R"({"content":"2"})");
  revise(text, R"({"content":"2"})");
  CHECK_JSON(pluck(call("facts").at("facts"), "/value"), R"([2,"2"])");
}

CAF_TEST(a fact says whether it took effect) {
  const auto state_of = [&](std::string_view fields) {
    auto request = with(fields);
    request.as_object().insert({{"subject", "Mia"}, {"name", "city"}, {"value", fields}});
    return text_of(call("set_fact", "$", request).at("state"));
  };
  CAF_CHECK_EQUAL(state_of(R"({"trust":"user"})"), "current");
  CAF_CHECK_EQUAL(state_of(R"({"trust":"external"})"), "contradicted");
  CAF_CHECK_EQUAL(state_of(R"({"trust":"user","valid_from":"2030-01-01T00:00:00Z"})"), "future");
  CAF_CHECK_EQUAL(state_of(R"({"trust":"user","valid_from":"2001-01-01T00:00:00Z"})"),
                  "superseded");
}

CAF_TEST(a model that changes the case of a subject means the same fact) {
  tool("memory_set_fact", with(R"({"subject":"User","name":"City","value":"Berlin"})"));
  tool("memory_set_fact", with(R"({"subject":"user","name":"city","value":"Lisbon"})"));
  CHECK_JSON(pluck(call("facts").at("facts"), "/value"), R"(["Lisbon"])");
  CHECK_HAS(tool("memory_facts", with(R"({"subject":"USER"})")), "Lisbon");
}

CAF_TEST(a revised message keeps its place and its summary is made again) {
  auto turns = numbered_turns(0, 60);
  turns[2] = user_says("Never deploy before checking order AB1234.");
  const auto ids = add(turns);
  compact(900);
  CHECK_HAS(write_json(prompt(900)), "AB1234");

  const auto* mended = "Never deploy before checking order CD5678.";
  revise(ids[2], R"({"content":$})", mended);
  auto expected = turns;
  expected[2] = user_says(mended);
  CAF_CHECK(history() == expected);
  compact(900);
  const auto folded = prompt(900);
  CAF_CHECK(!folded.at("summaries").as_array().empty());
  CHECK_HAS(write_json(folded), "CD5678");
  CHECK_LACKS(write_json(folded), "AB1234");

  // The client still has the old words.
  turns.push_back(numbered_turn(60));
  expected.push_back(numbered_turn(60));
  sync(turns);
  CAF_CHECK(history() == expected);
  CAF_CHECK(verifies());
}

CAF_TEST(a revision outlasts the edits of a client that has the old words) {
  json::array turns{user_says("q1"), model_says("a1"), user_says("wrong"), model_says("a2")};
  revise(sync(turns).at("ids").at(2), R"({"content":"right"})");
  turns[1] = model_says("a1, edited");
  for (int next = 4; next < 7; ++next) {
    turns.push_back(numbered_turn(next));
    CAF_CHECK(sync(turns).at("messages").at(2) == user_says("right"));
  }
}

CAF_TEST(a revision is not undone where that would break the order or a name) {
  const auto ids = add(numbered_turns(0, 5));
  const auto first = call("revise", R"({"id":$,"content":"second question"})", ids[2]);
  revise(ids[0], R"({"content":"first question"})");
  const auto before = history();
  CHECK_HAS(error_of("retract", R"({"ids":[$]})", first.at("id")), "lost its place");
  CHECK_HAS(error_of("rollback", R"({"transaction":$})", first.at("transaction")),
            "lost its place");
  CAF_CHECK(history() == before);

  const auto renamed =
      revise(as_json(note("a", R"({"external_id":"k"})")), R"({"external_id":"l"})");
  note("b", R"({"external_id":"k"})");
  CHECK_HAS(error_of("retract", R"({"ids":[$]})", renamed), "another note now has");
}

CAF_TEST(an edit takes what came of a moved turn and leaves a correction) {
  auto turns = numbered_turns(0, 3);
  const auto ids = sync(turns).at("ids");
  note("derived", R"({"derived_from":[$]})", ids.at(2));
  revise(as_json(note("Berlin")), R"({"content":"Lisbon","derived_from":[$]})", ids.at(2));
  revise(ids.at(0), R"({"content":"hello"})");
  turns[2] = user_says("edited");
  sync(turns);
  CHECK_JSON(listed(R"({"kind":"note"})"), R"(["Lisbon"])");
}

CAF_TEST(a writer cannot retract what an admin made of its note) {
  call("grant", R"({"grantee":"ann","role":"write"})");
  const auto id = call("append", R"({"agent":"ann","items":[{"content":"x"}]})").at("ids").at(0);
  revise(id, R"({"content":"y"})");
  CHECK_HAS(error_of("retract", R"({"agent":"ann","ids":[$]})", id), "that another wrote");
}

CAF_TEST(an export keeps lineage across a change of labels) {
  const auto first = note("a");
  note("b", R"({"derived_from":[$]})", first);
  const auto tagged = revise(as_json(first), R"({"tags":["t"]})");
  CAF_CHECK(call("export_items").at("items").at(0).at("derived_from") == with("[$]", tagged));
}

CAF_TEST(a model hears when it revised a value that is not current) {
  const auto old = call("set_fact", R"({"subject":"mia","name":"city","value":"Oslo"})").at("id");
  const auto now = call("set_fact", R"({"subject":"mia","name":"city","value":"Rome"})").at("id");
  tool("memory_revise", with(R"({"id":$,"content":"mia.city=Bern"})", now));
  advance(1h);
  call("set_fact", R"({"subject":"mia","name":"city","value":"Bern"})");
  CHECK_HAS(tool("memory_revise", with(R"({"id":$,"content":"Oslo, Norway"})", old)),
            "not the fact's current value");
  CHECK_LACKS(write_json(pluck(call("facts", R"({"history":true})").at("facts"), "/value")),
              "city=");
}

CAF_TEST(a model corrects with its tools but not what it cannot outrank) {
  const auto id = note("Mia lives in Berlin", R"({"trust":"inferred"})");
  CHECK_HAS(tool("memory_revise", with(R"({"id":$,"content":"Mia lives in Berlin"})", id)),
            "Not changed");
  CHECK_HAS(tool("memory_revise", with(R"({"id":$,"content":"Mia lives in Lisbon"})", id)),
            "Revised");
  const auto now = call("list").at("items").at(0).at("id");
  CHECK_HAS(tool("memory_retract", with(R"({"ids":[$]})", now)), "holds again: " + id);
  const auto sure = note("Mia is a vet", R"({"trust":"verified"})");
  ask("run_tool", with(R"({"name":"memory_retract","arguments":{"ids":[$]}})", sure));
  ask("run_tool", with(R"({"name":"memory_revise","arguments":{"id":$,"content":"x"}})", sure));
  CHECK_JSON(listed(), R"(["Mia lives in Berlin","Mia is a vet"])");
}

CAF_TEST(merged notes are one hit and swapped roles are not merged) {
  for (int copy = 0; copy < 3; ++copy) {
    note("The office is closed on Friday");
  }
  note("Alice owes Bob fifty euros");
  note("Bob owes Alice fifty euros");
  call("sweep", R"({"consolidate":true})");
  CHECK_JSON(recalled("office"), R"(["The office is closed on Friday"])");
  CAF_CHECK_EQUAL(recalled("euros").size(), 2U);
}

CAF_TEST_FIXTURE_SCOPE_END()
