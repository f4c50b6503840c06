#define CAF_SUITE transactions

// `transact`, `fork` and `diff`.

#include "tests/support/chat.hpp"

#include <memactor/migrate.hpp>

#include <thread>

CAF_TEST_FIXTURE_SCOPE(transaction_tests, chat)

CAF_TEST(all kinds of write make one transaction that a repeat gets again) {
  const auto old = note("old", R"({"session":"s"})");
  const auto wrong = note("wrong");
  const auto request = with(R"({"key":"k","cycle":"c","writes":[
      {"op":"append","items":[{"content":"one"},{"content":"two","external_id":"x"}]},
      {"op":"save_note","content":"two","external_id":"x"},
      {"op":"set_fact","subject":"a","name":"b","value":1},
      {"op":"set_fact","subject":"a","name":"b","value":2,"expected_version":1},
      {"op":"revise","id":$,"content":"new"},
      {"op":"add_messages","session":"t","messages":[{"role":"user","content":"hi"}]},
      {"op":"retract","ids":[$]},
      {"op":"log_event","type":"step"},
      {"op":"close_session","session":"t"}]})",
                            old, wrong);
  const auto done = call("transact", "$", request);
  const auto& results = done.at("results").as_array();
  CAF_REQUIRE_EQUAL(results.size(), 9U);
  CAF_CHECK(results[1].at("ids").at(0) == results[0].at("ids").at(1));
  CAF_CHECK(results[3].at("version") == 2 && results[4].at("superseded").at(0) == old.c_str());
  CAF_CHECK(results[6].at("retracted").at(0) == wrong.c_str());
  CHECK_JSON(results[8], "{}");
  CHECK_JSON(listed(), R"(["one","two","a.b=2","new","hi"])");
  CAF_CHECK(transaction_of(text_of(results[5].at("ids").at(0))) == text_of(done.at("transaction")));
  restart();
  CAF_CHECK(call("transact", "$", request).at("results").at(4) == results[4]);
  CAF_CHECK(call("transact", "$", request).at("results").at(1) == results[1]);
  CAF_CHECK(call("status").at("seq") == done.at("seq") && verifies());
  CHECK_HAS(error_of("rollback", R"({"transaction":$})", done.at("transaction")),
            "cannot be rolled back");
}

CAF_TEST(a failed condition or write is named and nothing is stored) {
  const auto gone = note("gone");
  call("retract", R"({"ids":[$]})", gone);
  const auto live = note("live");
  const auto head = call("set_fact", R"({"subject":"a","name":"b","value":1})").at("seq");
  const auto under = [&](const json::value& condition) {
    return ask("transact",
               with(R"({"writes":[{"op":"save_note","content":"x"}],"require":[{"id":$},$]})", live,
                    condition));
  };
  for (const auto& condition :
       {with(R"({"id":$})", gone), with(R"({"seq":1})"), with(R"({"claim":$})", live),
        with(R"({"subject":"a","name":"b","version":0})")}) {
    const auto problem = under(condition).at("error");
    CAF_CHECK(problem.at("code") == "conflict" && problem.at("field") == "require[1]");
  }
  for (const auto* malformed : {"{}", R"({"subject":"a","name":"b"})", R"({"seq":1,"id":"x"})"}) {
    CAF_CHECK(under(with(malformed)).at("error").at("code") == "invalid_argument");
  }
  const std::map<std::string, std::string> bad{
      {R"({"op":"pin","ids":["nothing"]})", "not_found"},
      {R"({"op":"forget","all":true})", "must be one of"},
      {R"({"content":"x"})", "must be one of"},
      {R"({"op":"save_note","content":"x","agent":"ann"})", "whole transaction"},
      {R"({"op":"save_note","content":"x","bank":"c"})", "whole transaction"},
      {R"({"op":"save_note","contnt":"x"})", "did you mean"}};
  for (const auto& [write, words] : bad) {
    const auto outcome =
        error_of("transact", R"({"writes":[{"op":"save_note","content":"x"},$]})", with(write));
    CHECK_HAS(outcome, words);
    CHECK_HAS(outcome, "writes[1]");
  }
  CHECK_HAS(error_of("transact", R"({"writes":$})",
                     json::array(1001, with(R"({"op":"save_note","content":"x"})"))),
            "too_large: a transaction has at most 1000");
  CAF_CHECK(call("status").at("seq") == head);
  CAF_CHECK(under(with(R"({"seq":$})", head)).at("ok") == true);
  CAF_CHECK(under(with(R"({"subject":"a","name":"b","version":1})")).at("ok") == true);
}

CAF_TEST(a revision cannot follow a write to its own session) {
  const auto id = add(numbered_turns(0, 2)).at(0);
  CHECK_HAS(error_of("transact", R"({"writes":[{"op":"add_messages","session":"s","messages":[$]},
      {"op":"revise","id":$,"content":"x"}]})",
                     user_says("more"), id),
            "must come before");
  CAF_CHECK(history() == numbered_turns(0, 2));
}

CAF_TEST(racing transactions lose no update) {
  call("set_fact", R"({"subject":"a","name":"n","value":0})");
  const auto add_ten = [open = memory()] {
    for (int added = 0; added < 10;) {
      const auto now = must(open.facts({.bank = "b"})).facts.at(0);
      const set_fact_request next{.subject = "a", .name = "n", .value = now.value.as_int64() + 1};
      added += open.transact({"b",
                              {as_write(next), as_write(save_note_request{.content = "added"})},
                              {{.subject = "a", .name = "n", .version = now.version}}})
                   .ok();
    }
  };
  {
    const std::array racers{std::jthread(add_ten), std::jthread(add_ten), std::jthread(add_ten)};
  }
  CAF_CHECK(call("facts").at("facts").at(0).at("value") == 30);
  CAF_CHECK_EQUAL(listed(R"({"kind":"note"})").size(), 30U);
}

CAF_TEST(a fork has the kinds sessions lineage and history) {
  add(numbered_turns(0, 30), R"({"system":"Be brief."})");
  compact(700);
  const auto source = note("source", R"({"external_id":"x","pinned":true})");
  note("derived", R"({"derived_from":[$]})", source);
  call("retract", R"({"ids":[$]})", note("wrong"));
  const auto then = call("set_fact", R"({"subject":"a","name":"b","value":1})").at("seq");
  call("set_fact", R"({"subject":"a","name":"b","value":2})");
  const auto forked = call("fork", R"({"to":"f","key":"k"})");
  for (const auto* field :
       {"/content", "/kind", "/session", "/trust", "/time", "/pinned", "/tokens"}) {
    CAF_CHECK(pluck(call("list", R"({"bank":"f"})").at("items"), field) ==
              pluck(call("list").at("items"), field));
  }
  CAF_CHECK(history(R"({"bank":"f"})") == history());
  CHECK_JSON(pluck(call("facts", R"({"bank":"f","history":true})").at("facts"), "/value"), "[1,2]");
  const auto copy = call("get", R"({"bank":"f","external_id":"x"})").at("item");
  CAF_CHECK(copy.at("copied_from") == source.c_str());
  CAF_CHECK_EQUAL(
      call("lineage", R"({"bank":"f","id":$})", copy.at("id")).at("descendants").as_array().size(),
      1U);
  CAF_CHECK(!prompt(700, R"({"bank":"f"})").at("summaries").as_array().empty());
  CAF_CHECK(sync(numbered_turns(0, 31), 700, R"({"bank":"f"})").at("known") == 30);
  note("later");
  CAF_CHECK(call("fork", R"({"to":"f","key":"k"})") == forked);
  CHECK_HAS(error_of("fork", R"({"to":"f"})"), "conflict");
  CHECK_HAS(error_of("fork", R"({"to":"g","session":"none"})"), "not_found");
  call("fork", R"({"to":"past","at":$})", then);
  CHECK_JSON(listed(R"({"bank":"past","kind":"fact"})"), R"(["a.b=1"])");
  call("fork", R"({"to":"chat","session":"s"})");
  CHECK_JSON(listed(R"({"bank":"chat","kind":"note"})"), "[]");
  call("forget", R"({"ids":[$]})", source);
  CHECK_JSON(listed(R"({"bank":"f","kind":"note"})"), "[]");
}

CAF_TEST(a fork holds no more than its agent may see and claim) {
  note("open", R"({"trust":"verified"})");
  note("closed", R"({"sensitivity":"restricted"})");
  call("grant", R"({"grantee":"ann","role":"read"})");
  CHECK_HAS(error_of("fork", R"({"to":"scratch/1","agent":"ann"})"), "denied");
  call("grant", R"({"bank_prefix":"scratch/","grantee":"ann","role":"admin"})");
  call("fork", R"({"to":"scratch/1","agent":"ann"})");
  CHECK_JSON(pluck(call("list", R"({"bank":"scratch/1"})").at("items"), "/trust"),
             R"(["inferred"])");
}

CAF_TEST(what was copied out of a dropped bank stays until its own source is erased) {
  const auto source = note("source zq1");
  const auto in_fork = call("fork", R"({"to":"f"})").at("ids");
  const auto made =
      call("append",
           R"({"bank":"f","items":[{"content":"from zq1","derived_from":$},{"content":"own"}]})",
           in_fork);
  const auto kept = call("copy", R"({"bank":"f","ids":$,"to":"b"})", made.at("ids")).at("ids");
  CHECK_HAS(error_of("forget", R"({"bank":"f","ids":$,"keep_copies":true})", in_fork), "goes with");
  CHECK_JSON(call("forget", R"({"bank":"f","all":true,"keep_copies":true})").at("other_banks"),
             "[]");
  CHECK_JSON(listed(), R"(["source zq1","from zq1","own"])");
  call("revise", R"({"id":$,"content":"still own"})", kept.at(1));
  call("copy", R"({"ids":[$],"to":"c"})", kept.at(0));
  must(migrate(settings.store, folder.path("moved.db")));
  call("forget", R"({"ids":[$]})", source);
  CHECK_JSON(listed(), R"(["still own"])");
  CHECK_JSON(listed(R"({"bank":"c"})"), "[]");
}

CAF_TEST(a diff tells what came and went and changed) {
  const auto stays = note("stays");
  const auto revised = note("first");
  const auto retracted = note("retracted");
  const auto erased = note("erased");
  const auto fact = call("set_fact", R"({"subject":"a","name":"b","value":1})");
  const auto middle = call("revise", R"({"id":$,"content":"second"})", revised).at("id");
  const auto newest = call("revise", R"({"id":$,"content":"third"})", middle).at("id");
  call("retract", R"({"ids":[$,$]})", retracted, note("brief"));
  call("forget", R"({"ids":[$]})", erased);
  const auto next_fact = call("set_fact", R"({"subject":"a","name":"b","value":2})").at("id");
  const auto added = note("added");
  const auto all = call("diff", R"({"from_seq":$})", fact.at("seq"));
  CAF_CHECK(all.at("added") == with("[$]", added));
  CAF_CHECK(all.at("removed") == with("[$,$]", retracted, erased));
  CAF_CHECK(all.at("revised") == with("[$,$]", newest, next_fact));
  CAF_CHECK(all.at("replaced") == with("[$,$]", revised, fact.at("id")));
  CHECK_JSON(pluck(all.at("items"), "/content"),
             R"(["first","third","retracted","a.b=1","a.b=2","added"])");
  const auto first = call("diff", R"({"from_seq":$,"limit":4})", fact.at("seq"));
  CHECK_JSON(first.at("added"), "[]");
  CAF_CHECK(call("diff", R"({"from_seq":$,"cursor":$})", fact.at("seq"), first.at("cursor"))
                .at("added") == all.at("added"));
  CAF_CHECK(call("diff", R"({"to_seq":1})").at("added") == with("[$]", stays));
  CHECK_HAS(error_of("diff", R"({"from_seq":3,"to_seq":2})"), "invalid_argument");
}

CAF_TEST_FIXTURE_SCOPE_END()
