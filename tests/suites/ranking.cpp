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
      {"in the past week", "2025-12-25/2026-01-02 "},
      {"the last 3 days", "2025-12-29/2026-01-02 "},
      {"3-5 March 2024", "2024-03-03/2024-03-06 "},
      {"late February 2024", "2024-02-21/2024-03-01 "},
      {"2026年2月1日", "2026-02-01/2026-02-02 "},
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

CAF_TEST(ranges in a question) {
  const auto now = must(parse_time("2026-01-01T09:00:00Z"));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"between 28 December and 3 January 2024", "2023-12-28/2024-01-04 "},
      {"between the 3rd and 5th of May 2023", "2023-05-03/2023-05-06 "},
      {"from March to May 2023", "2023-03-01/2023-06-01 "},
      {"since November", "2025-11-01/2026-01-02 "},
      {"on 1 May 2023 and 9 May 2023", "2023-05-01/2023-05-02 2023-05-09/2023-05-10 "}};
  for (const auto& [text, expected] : cases) {
    std::string found;
    for (const auto& span : detail::times_in_question(text, {now}).spans) {
      found +=
          format_time(span.since).substr(0, 10) + '/' + format_time(span.until).substr(0, 10) + ' ';
    }
    CAF_CHECK_EQUAL(text + ": " + found, text + ": " + expected);
  }
}

CAF_TEST(a time alone finds a spread of its items) {
  for (int day = 1; day <= 9; ++day) {
    for (int turn = 0; turn < 5; ++turn) {
      say("Ann", fmt::format("we go over item {} of day {}", turn, day), fmt::format("s{}", day),
          fmt::format("2025-03-0{}", day));
    }
  }
  const auto sessions = [&](std::string_view query, int k) {
    auto found = pluck(
        call("recall", R"({"query":$,"k":$,"now":"2025-03-10T12:00:00Z"})", query, k).at("hits"),
        "/item/session");
    std::ranges::sort(found, {}, text_of);
    return found;
  };
  CHECK_JSON(sessions("What did we go over on 3 March?", 2), R"(["s3","s3"])");
  CHECK_JSON(sessions("yesterday", 9), R"(["s9","s9","s9","s9","s9"])");
  CHECK_JSON(sessions("What happened between 2 March and 4 March?", 3), R"(["s2","s3","s4"])");
  CHECK_JSON(sessions("What came up in our second conversation?", 1), R"(["s2"])");
  CHECK_JSON(sessions("What did we discuss last time?", 1), R"(["s9"])");
  CHECK_JSON(sessions("item 3, three chats ago", 1), R"(["s7"])");
}

CAF_TEST(a day is also found where it is only spoken of) {
  say("Ann", "The dentist is on 3 March", "1", "2025-02-10");
  say("Ann", "It rained", "2", "2025-03-03");
  say("Ann", "We bought 3 chairs", "3", "2025-03-20");
  CHECK_JSON(recalled("What happened on 3 March 2025?"),
             R"(["It rained","The dentist is on 3 March"])");
}

CAF_TEST(a day that is named in passing displaces no match) {
  say("Ann", "I prefer an aisle seat on a flight", "1");
  say("Ann", "It rained", "2", "2026-01-01");
  CHECK_HAS(best("Book me the cheapest flight to Paris today"), "aisle");
}

CAF_TEST(days begin by the clock of the caller) {
  note("Standup covered billing", R"({"time":"2026-03-02T09:00:00-08:00"})");
  note("Standup covered hiring", R"({"time":"2026-03-03T09:00:00-08:00"})");
  CHECK_HAS(best("standup yesterday", R"({"now":"2026-03-03T18:00:00-08:00"})"), "billing");
  CHECK_HAS(best("standup yesterday", R"({"now":"2026-03-04T02:00:00Z"})"), "hiring");
  CHECK_HAS(best("standup yesterday", R"({"now":"2026-03-04T02:00:00Z","utc_offset_hours":-8})"),
            "billing");
  CHECK_HAS(error_of("recall", R"({"utc_offset_hours":480})"), "between -24 and 24");
}

CAF_TEST(a word for a conversation may start another phrase) {
  note("The session timeout of the chatbot is 30 minutes", R"({"session":"a"})");
  advance(48h);
  note("Tips on tomatoes", R"({"session":"b"})");
  advance(48h);
  for (const auto* query : {"What is the latest session timeout?", "last meeting chatbot timeout",
                            "timeout xſix chats ago"}) {
    CHECK_HAS(best(query), "30 minutes");
  }
  CHECK_HAS(best("our second conversation", R"({"session":"b"})"), "tomatoes");
}

CAF_TEST(hidden turns and retracted words change no score) {
  const auto scores_in = [&](const char* bank, int hidden, const char* retracted) {
    const auto add = [&](std::string_view fields) {
      return call("append", R"({"bank":$,"items":[$]})", bank, with(fields)).at("ids");
    };
    add(R"({"content":"apple pie","session":"s","source":"ann"})");
    for (int turn = 0; turn < hidden; ++turn) {
      add(R"({"content":"x","session":"s","sensitivity":"restricted"})");
    }
    add(R"({"content":"banana bread","session":"s","source":"bob"})");
    add(R"({"content":"apple juice","session":"t"})");
    call("retract", R"({"bank":$,"ids":$})", bank,
         add(write_json(with(R"({"content":$})", retracted))));
    json::array scores;
    for (const auto* query : {"apple banana", "zebra today"}) {
      const auto* asking = R"({"bank":$,"query":$,"max_sensitivity":"internal"})";
      scores.push_back(pluck(call("recall", asking, bank, query).at("hits"), "/score"));
    }
    return write_json(scores);
  };
  CAF_CHECK_EQUAL(scores_in("one", 0, "giraffe"), scores_in("two", 9, "zebra"));
}

CAF_TEST(a long item is found by its source and its passage keeps each match) {
  const auto filler = [](std::size_t times) { return repeated("Nothing of note here. ", times); };
  note("Alpha starts. " + filler(21) + "\n\nThen the zeppelin. " + filler(900),
       R"({"source":"handbook"})");
  CAF_CHECK_EQUAL(recalled("handbook").size(), 1U);
  const auto hits = call("recall", R"({"query":"alpha zepplein"})").at("hits");
  CHECK_HAS(text_of(hits.at(0).at("passage").at("text")), "Then the zeppelin");
}

CAF_TEST(other languages name days too) {
  for (const auto* day : {"02-23", "03-02", "03-03", "03-04"}) {
    note(fmt::format("Kickoff {}", day), R"({"time":$})", fmt::format("2025-{}T09:00:00Z", day));
  }
  const auto day_of = [&](const std::string& words) {
    return best("Kickoff " + words, R"({"now":"2025-03-04T12:00:00Z"})").substr(8);
  };
  for (const auto* words : {"gestern", "ayer", "hier", "вчера", "昨天", "어제", "am 3. März 2025",
                            "el 3 de marzo", "3 марта 2025", "2025. március 3."}) {
    CAF_CHECK_EQUAL(words + day_of(words), words + std::string("03-03"));
  }
  CAF_CHECK_EQUAL(day_of("vor 2 Tagen"), "03-02");
  CAF_CHECK_EQUAL(day_of("9天前"), "02-23");
  // In German, this word means "here".
  CAF_CHECK_EQUAL(day_of("ist hier und nicht dort"), "03-04");
}

CAF_TEST(a long message favours recent sessions and a short question does not) {
  note("The garden plan: tomatoes", R"({"session":"old","time":"2025-01-01T09:00:00Z"})");
  note("Our garden plan now has beans", R"({"session":"new","time":"2025-06-01T09:00:00Z"})");
  CHECK_HAS(best("garden plan"), "tomatoes");
  CHECK_HAS(best("Good morning. I finally finished painting the fence, cleaned both sheds, bought "
                 "new tools, and feel ready to pick up the garden plan again"),
            "beans");
}

CAF_TEST(a question about the present favours the newer of equal trust) {
  note("The deploy target is staging", R"({"time":"2025-01-09T00:00:00Z"})");
  note("We moved the deploy target to production after the long audit",
       R"({"time":"2025-11-20T00:00:00Z"})");
  note("They say the deploy target is now the moon",
       R"({"time":"2025-12-20T00:00:00Z","trust":"external"})");
  CHECK_HAS(best("what is the deploy target"), "staging");
  CHECK_HAS(best("what is the current deploy target"), "production");
}

CAF_TEST(an item dated far ahead has no advantage) {
  note("report one", R"({"time":"9999-01-01T00:00:00Z"})");
  note("report two");
  CAF_CHECK_EQUAL(best("report"), "report two");
  CHECK_JSON(pluck(call("recall").at("hits"), "/recency"), "[1.0,0.0]");
  CHECK_JSON(listed(R"({"max_age_seconds":60})"), R"(["report two"])");
}

CAF_TEST(a long item is ranked and returned by its passage) {
  const auto filler = repeated("The committee met again and noted its thanks. ", 3300);
  const std::string wanted = "The spare key is under the blue flowerpot.";
  const auto text = filler + wanted + ' ' + filler;
  note(text);
  note("a spare tyre");
  for (const auto* fields :
       {R"({"query":"spare key flowerpot"})", R"({"query":"spare key flowerpot","budget":300})"}) {
    const auto hit = call("recall", fields).at("hits").at(0);
    const auto& passage = hit.at("passage");
    const auto start = passage.at("start").to_number<std::size_t>();
    CHECK_HAS(text_of(passage.at("text")), wanted);
    CAF_CHECK_EQUAL(text.substr(start, passage.at("end").to_number<std::size_t>() - start),
                    text_of(passage.at("text")));
    const bool has_budget = with(fields).as_object().contains("budget");
    CAF_CHECK(passage.at("stands_for_item") == has_budget);
    CAF_CHECK(hit.at("item").at("content") == (has_budget ? passage.at("text") : as_json(text)));
  }
}

CAF_TEST(what a user said comes before a long reply and the output of a tool) {
  const auto essay = repeated("Peanuts are a common cause of allergy, and labels list them. ", 12);
  call(
      "add_messages",
      R"({"session":"s","messages":[{"role":"user","content":"Hello"},{"role":"assistant","content":"Hi"},
      {"role":"user","content":"I have a peanut allergy"},
      {"role":"assistant","tool_calls":[{"id":"a","type":"function","function":{"name":"look","arguments":"{}"}}]},
      {"role":"tool","tool_call_id":"a","content":"peanut allergy: peanut allergy"},
      {"role":"assistant","content":$}]})",
      essay);
  CAF_CHECK_EQUAL(best("peanut allergy"), "I have a peanut allergy");
}

CAF_TEST(one bank holds any language) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"تَمَّ تَجْدِيدُ العَقْدِ أمس", "العقد"},
      {"שָׁלוֹם לכולם", "שלום"},
      {"Мы переехали в Москву", "Москва"},
      {"الغرفة ٤٠٧", "407"},
      {"कमरा ५१२", "512"},
      {"Fixed in 9f3c2aed1d0e44c8a1b2c3d4e5f60718293a4b5c", "9f3c2aed"},
      {"They were running", "runs"}};
  for (const auto* language : {"english", "russian"}) {
    restart();
    settings.search.language = language;
    for (const auto& [text, query] : cases) {
      note(text);
      CAF_CHECK_EQUAL(query + write_json(recalled(query)), query + write_json(with("[$]", text)));
    }
    call("forget", R"({"all":true})");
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

CAF_TEST(a bank with vectors says what to set when it finds nothing) {
  settings.embed = [](const strings& texts) {
    return std::vector(texts.size(), std::vector{1.0F});
  };
  note("the dog barks");
  call("reindex");
  restart();
  settings.embed = nullptr;
  CHECK_HAS(write_json(call("recall", R"({"query":"puppy"})").at("warnings")),
            "set 'models.embedder'");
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
