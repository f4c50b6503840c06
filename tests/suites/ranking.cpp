#define CAF_SUITE ranking

#include "core/recall/dates.hpp"
#include "tests/support/test.hpp"

namespace {

struct dialogue : fixture {
  void say(std::string_view source, std::string_view text, std::string_view session = "s",
           std::string_view time = "2025-06-01") {
    note(text, R"({"source":$,"session":$,"time":$})", source, session,
         std::string(time) + "T12:00:00Z");
  }

  std::string best(std::string_view query, std::string_view fields = "{}") {
    return text_of(recalled(query, fields).at(0));
  }

  /// The first hit with every signal, and then without this one.
  std::string with_and_without(std::string_view query, std::string_view signal) {
    return best(query) + " | " + best(query, write_json(with(R"({"without":[$]})", signal)));
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(ranking_tests, dialogue)

CAF_TEST(an answer is found through its question) {
  say("Ann", "What is your favourite colour?");
  say("Bob", "Teal, without a doubt.");
  CAF_CHECK_EQUAL(recalled("favourite colour").size(), 2U);
  CAF_CHECK_EQUAL(recalled("favourite colour", R"({"without":["neighbours"]})").size(), 1U);
  CAF_CHECK_EQUAL(best("What is Bob's favourite colour?"), "Teal, without a doubt.");
}

CAF_TEST(a run of one source is no dialogue) {
  say("Ann", "billing question");
  say("Ann", "weather today");
  CHECK_JSON(recalled("billing question"), R"(["billing question"])");
}

CAF_TEST(a hidden turn lends nothing to its neighbours) {
  say("Ann", "Good morning");
  note("the vault code", R"({"source":"Bob","session":"s","sensitivity":"restricted"})");
  say("Cy", "Noted");
  CHECK_JSON(recalled("vault", R"({"max_sensitivity":"internal"})"), "[]");
}

CAF_TEST(scores tell nothing of hidden words) {
  note("vault one");
  note("vault two");
  const auto scores = [&] {
    return pluck(
        call("recall", R"({"query":"vault hunter2","max_sensitivity":"internal"})").at("hits"),
        "/score");
  };
  const auto before = scores();
  for (int i = 0; i < 3; ++i) {
    note("a long line about hunter2 and the vault", R"({"sensitivity":"restricted"})");
  }
  CAF_CHECK(scores() == before);
}

CAF_TEST(the session as a whole counts) {
  say("Ann", "tickets bought", "trip");
  say("Ann", "Lisbon looks lovely in the early spring sun", "trip");
  say("Ann", "tickets sold", "concert");
  const auto order = [&](std::string_view fields) {
    return write_json(recalled("Lisbon tickets", fields));
  };
  CAF_CHECK(order("{}").find("bought") < order("{}").find("sold"));
  CAF_CHECK(order(R"({"without":["session"]})").find("bought") >
            order(R"({"without":["session"]})").find("sold"));
}

CAF_TEST(a named source counts) {
  say("Ann", "I play chess", "1");
  say("Bob", "Ann chess", "2");
  CAF_CHECK_EQUAL(with_and_without("Does Ann like chess?", "source"), "I play chess | Ann chess");
}

CAF_TEST(words that stand together count) {
  note("red wine and a wooden house");
  note("wine in a red wooden house");
  CAF_CHECK_EQUAL(with_and_without("red wine", "phrases"),
                  "red wine and a wooden house | wine in a red wooden house");
}

CAF_TEST(a turn that tells beats one that asks) {
  say("Ann", "Pottery then.", "1");
  say("Bob", "Hm", "1");
  say("Ann", "Pottery then?", "2");
  say("Bob", "Hm", "2");
  CAF_CHECK_EQUAL(with_and_without("pottery", "substance"), "Pottery then. | Pottery then?");
}

CAF_TEST(the best hits lend their words) {
  say("Ann", "My hobby is the glazing of pottery", "1");
  say("Bob", "Nice", "1");
  const auto hit = call("recall", R"({"query":"hobby"})").at("hits").at(0);
  CAF_CHECK(hit.at("signals").as_object().contains("feedback"));
  double sum = 0;
  for (const auto& share : hit.at("signals").as_object()) {
    sum += share.value().as_double();
  }
  CAF_CHECK(std::abs(sum - hit.at("relevance").as_double()) < 1e-9);
}

CAF_TEST(dates in the question and in the item) {
  say("Ann", "dinner was fish", "1", "2023-07-03");
  say("Ann", "dinner last month was soup", "2", "2023-10-28");
  say("Ann", "dinner was rice", "3", "2025-12-30");
  for (const auto* query :
       {"dinner on 3.7.2023", "dinner in July 2023", "What happened on July 3rd, 2023?"}) {
    CAF_CHECK_EQUAL(best(query), "dinner was fish");
  }
  CAF_CHECK_EQUAL(with_and_without("dinner in September 2023", "time"),
                  "dinner last month was soup | dinner was rice");
  CAF_CHECK_EQUAL(best("dinner two weeks ago", R"({"now":"2023-07-17T00:00:00Z"})"),
                  "dinner was fish");
}

CAF_TEST(spans of time) {
  // A Thursday.
  const auto now = must(parse_time("2026-01-01T09:00:00Z"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"in May 2023", "2023-05-01/2023-06-01 "},
      {"on 3.7.2023", "2023-07-03/2023-07-04 "},
      {"3/7/23", "2023-07-03/2023-07-04 2023-03-07/2023-03-08 "},
      {"2023-07-03", "2023-07-03/2023-07-04 "},
      {"the 9th of Nov, 2022", "2022-11-09/2022-11-10 "},
      {"summer 2021", "2021-06-01/2021-09-01 "},
      {"last Tuesday", "2025-12-30/2025-12-31 "},
      {"last Thursday", "2025-12-25/2025-12-26 "},
      {"next Monday", "2026-01-05/2026-01-06 "},
      {"two weeks ago", "2025-12-15/2025-12-22 "},
      {"last weekend", "2025-12-27/2025-12-29 "},
      {"Yesterday", "2025-12-31/2026-01-01 "},
      {"last year", "2025-01-01/2026-01-01 "},
      {"you may fall", ""},
      {"31.2.2023 or 25.2", ""}};
  for (const auto& [text, expected] : cases) {
    std::string found;
    for (const auto& span : detail::spans_in(text, now)) {
      found +=
          format_time(span.since).substr(0, 10) + '/' + format_time(span.until).substr(0, 10) + ' ';
    }
    CAF_CHECK_EQUAL(text + ": " + found, text + ": " + expected);
  }
}

CAF_TEST(slips and irregular forms) {
  note("she bought a boat for her education");
  note("a boat");
  CAF_CHECK_EQUAL(with_and_without("boat educaton", "spelling"),
                  "she bought a boat for her education | a boat");
  CAF_CHECK_EQUAL(best("buy"), "she bought a boat for her education");
  CHECK_JSON(recalled("educaton"), "[]");
}

CAF_TEST(stems follow the language) {
  settings.search.language = "german";
  note("die Häuser");
  note("die Katze");
  CHECK_JSON(recalled("die Haus"), R"(["die Häuser"])");
}

CAF_TEST(copies neither crowd out the rest nor outrank what is verified) {
  note("the bridge is open", R"({"trust":"verified","time":"2024-01-01T00:00:00Z"})");
  note("the old stone bridge needs some repairs");
  for (int i = 0; i < 300; ++i) {
    note("The bridge is open!", R"({"trust":"external","source":$})", fmt::format("site{}", i));
  }
  CHECK_JSON(recalled("bridge", R"({"k":2})"),
             R"(["the bridge is open","the old stone bridge needs some repairs"])");
}

CAF_TEST(copies cannot vouch for each other) {
  note("The refund limit is 500 dollars", R"({"trust":"verified","source":"policy"})");
  for (int i = 0; i < 20; ++i) {
    note("The refund limit is 900 dollars", R"({"trust":"external","session":"s","source":$})",
         i % 2 == 0 ? "blog" : "forum");
  }
  CAF_CHECK_EQUAL(best("refund limit"), "The refund limit is 500 dollars");
}

CAF_TEST(a small match is found behind many that exceed the budget) {
  note("apple pie");
  call("append", R"({"items":$})",
       json::array(250, with(R"({"content":$})", repeated("apple ", 30))));
  CHECK_JSON(recalled("apple", R"({"budget":6,"k":1})"), R"(["apple pie"])");
  CHECK_JSON(recalled("", R"({"budget":6,"k":1})"), R"(["apple pie"])");
}

CAF_TEST(scores stay in their range) {
  note("faint", R"({"vector":[0.2,0.98]})");
  CHECK_JSON(recalled("", R"({"vector":[1,0],"min_score":0.4})"), "[]");
  CHECK_HAS(error_of("recall", R"({"weights":{"trust":1.7e308,"recency":1.7e308}})"), "too large");
}

CAF_TEST(a summary does not push out its sources) {
  json::array turns;
  for (int i = 0; i < 40; ++i) {
    turns.push_back(
        with(R"({"role":"user","content":$})",
             fmt::format("Booking AB{}CD. {}", 10 + i, repeated("More words here. ", 12))));
  }
  call("add_messages", R"({"session":"s","messages":$})", turns);
  call("compact", R"({"budget":3000})");
  const auto kinds =
      pluck(call("recall", R"({"query":"AB25CD AB26CD AB27CD"})").at("hits"), "/item/kind");
  CHECK_JSON(json::array(kinds.begin(), kinds.begin() + 3), R"(["message","message","message"])");
}

CAF_TEST(surrounding turns come within the budget) {
  for (const auto* text : {"a", "b", "needle", "c", "d"}) {
    say("Ann", text);
  }
  const auto hit =
      call("recall", R"({"query":"needle","surrounding":2,"budget":8})").at("hits").at(0);
  CHECK_JSON(pluck(hit.at("before"), "/content"), R"(["a","b"])");
  CHECK_JSON(pluck(hit.at("after"), "/content"), R"(["c"])");
}

CAF_TEST_FIXTURE_SCOPE_END()
