#define CAF_SUITE lifecycle

#include "core/search/likeness.hpp"
#include "tests/support/recorder.hpp"

#include <random>
#include <set>

CAF_TEST_FIXTURE_SCOPE(lifecycle_tests, fixture)

CAF_TEST(day 129 is fresh and day 130 stale and a second sweep changes nothing) {
  const auto aging = note("aging");
  const auto brief = note("brief", R"({"expires_at":"2026-02-01T00:00:00Z"})");
  advance(129 * 24h);
  const auto first = call("sweep");
  CAF_CHECK(first.at("expired") == with("[$]", brief) && first.at("stale") == json::array());
  advance(24h);
  const auto before = call("list");
  CAF_CHECK(call("sweep").at("stale") == with("[$]", aging));
  const auto head = call("status").at("hash");
  CHECK_JSON(call("sweep").at("stale"), "[]");
  CAF_CHECK(call("status").at("hash") == head);
  CAF_CHECK(call("list") == before);
  CHECK_JSON(pluck(call("conflicts").at("conflicts"), "/type"), R"(["stale"])");
  CHECK_JSON(listed(R"({"min_confidence":0.05})"), "[]");
}

CAF_TEST(an idle session leaves the working tier but for its pins) {
  note("old", R"({"session":"idle"})");
  note("pinned", R"({"session":"idle","pinned":true})");
  advance(25h);
  note("new", R"({"session":"busy"})");
  std::atomic<std::size_t> moved = 0;
  const auto watching = memory().subscribe(
      [&](const trace_event& event) {
        moved += event.from == memory_tier::working ? event.ids.size() : 0;
      },
      {.types = {trace_type::tier_move}});
  call("sweep");
  CAF_CHECK(eventually([&] { return moved == 1; }));
  CHECK_JSON(pluck(call("list").at("items"), "/tier"), R"(["session","working","working"])");
  CAF_CHECK(call("sweep").at("transaction").is_null());
}

CAF_TEST(consolidation is opt in and leaks nothing) {
  note("the deploy key is in vault", R"({"sensitivity":"public"})");
  note("the deploy key is in vault hunter2", R"({"sensitivity":"restricted"})");
  note("the deploy key is in vault swordfish", R"({"sensitivity":"restricted"})");
  CHECK_JSON(call("sweep").at("consolidated"), "[]");
  const auto merged = call("sweep", R"({"consolidate":true})").at("consolidated").at(0);
  const auto merge = call("get", R"({"id":$})", merged).at("item");
  CAF_CHECK(merge.at("sensitivity") == "restricted" &&
            merge.at("derived_from").as_array().size() == 2);
  CAF_CHECK(merge.at("tokens") == estimate_tokens(text_of(merge.at("content"))));
  CHECK_JSON(recalled("deploy key", R"({"max_sensitivity":"public"})"),
             R"(["the deploy key is in vault"])");
  restart();
  CHECK_JSON(call("sweep", R"({"consolidate":true})").at("consolidated"), "[]");
}

CAF_TEST(notes that differ in what matters are not merged) {
  note("the release is approved");
  note("the release is not approved");
  note("the release is unapproved");
  note("the dose for the patient is 5 mg");
  note("the dose for the patient is 50 mg");
  note("the dose for the patient is -5 mg");
  note("the same words from two sources", R"({"source":"a"})");
  note("the same words from two sources", R"({"source":"b"})");
  note("yes", R"({"session":"s"})");
  note("yes", R"({"session":"s"})");
  CHECK_JSON(call("sweep", R"({"consolidate":true})").at("consolidated"), "[]");
  CHECK_JSON(call("conflicts").at("health"), "100.0");
}

CAF_TEST(duplicates lower the health and are traced) {
  const auto a = note("Buy milk.");
  const auto b = note("buy milk");
  recorder traces(memory(), {.types = {trace_type::conflicts}});
  const auto report = call("conflicts");
  CAF_CHECK(report.at("conflicts") == with(R"([{"type":"duplicate","ids":[$,$]}])", a, b));
  CHECK_JSON(report.at("health"), "75.0");
  CHECK_JSON(pluck(traces.finish(), "/counts/duplicate"), "[1]");
}

CAF_TEST(duplicates that are found bit by bit are those that a new process finds) {
  std::mt19937 random(11);
  const auto some_letter = [&] { return static_cast<char>('a' + random() % 20); };
  const auto some_text = [&] {
    // Texts of one theme share 20 words, and differ in up to two rare ones or in a number.
    const auto theme = some_letter();
    std::string text;
    for (char word = 'a'; word < 'a' + 20; ++word) {
      text += {'x', theme, word, 'q', ' '};
    }
    for (auto extra = random() % 3; extra > 0; --extra) {
      text += {'y', some_letter(), some_letter(), 'q', ' '};
    }
    return text + std::to_string(random() % 12);
  };
  const auto add_some = [&](int count) {
    json::array items;
    while (std::ssize(items) < count) {
      json::object item{{"content", some_text()},
                        {"sensitivity", random() % 4 == 0 ? "restricted" : "public"}};
      if (random() % 40 == 0) {
        item["content"] = json::object{{"text", item["content"]}};
      }
      items.push_back(std::move(item));
    }
    return call("append", R"({"items":$})", items);
  };
  call("grant", R"({"grantee":"guest","role":"read","clearance":"public"})");
  const auto reports = [&] {
    return json::array{call("conflicts"), call("conflicts", R"({"agent":"guest"})")};
  };
  auto ids = add_some(300).at("ids").as_array();
  for (int number = 0; number < 40; ++number) {
    note(some_text(), R"({"expires_at":$})", format_time(settings.clock() + number * 30s + 1s));
  }
  // Whole runs of entries are passed over unless they change.
  call("append", R"({"items":$})", json::array(1000, with(R"({"content":"hi","session":"s"})")));
  for (int round = 0; round < 40; ++round) {
    reports();
    const auto added = add_some(3);
    reports();
    const auto* victim = ids.begin() + random() % ids.size();
    switch (round % 5) {
    case 0: call("forget", R"({"ids":[$]})", *victim); break;
    case 1: call("rollback", R"({"transaction":$})", added.at("transaction")); break;
    case 2: advance(2min); break;
    case 3: call("retract", R"({"ids":[$]})", *victim); break;
    default: break;
    }
    ids.erase(victim);
    const auto found = reports();
    CAF_REQUIRE(found.at(1).at("conflicts").as_array().size() > 10);
    restart();
    CAF_REQUIRE(reports() == found);
  }
}

CAF_TEST(a duplicate is found however many notes share its words) {
  const auto name = [](char kind, int number) {
    return std::string{kind, static_cast<char>('a' + number / 10),
                       static_cast<char>('a' + number % 10), 'q'};
  };
  json::array items;
  for (int person = 0; person < 70; ++person) {
    for (int tool = 0; tool < 80; ++tool) {
      items.push_back(json::object{{"content", name('p', person) + " uses " + name('t', tool)}});
    }
  }
  const auto first = call("append", R"({"items":$})", items).at("ids").at(0);
  const auto copy = note("paaq uses taaq");
  CAF_CHECK(call("conflicts").at("conflicts") ==
            with(R"([{"type":"duplicate","ids":[$,$]}])", first, copy));
}

CAF_TEST(the sweeper works in the background) {
  settings.lifecycle.sweep_interval_seconds = 0.1;
  recorder traces(memory(), {.types = {trace_type::sweep}});
  const auto id = note("brief", R"({"expires_at":"2026-01-01T00:00:01Z"})");
  advance(2s);
  CAF_REQUIRE(eventually([&] { return !traces.so_far().empty(); }));
  CAF_CHECK(pluck(traces.finish(), "/ids/0") == with("[$]", id));
}

CAF_TEST(grouping finds what comparing all pairs finds) {
  using namespace detail;
  std::mt19937 random(3);
  std::vector<note_sketch> notes;
  std::vector<std::vector<seq_t>> expected;
  for (seq_t seq = 0; seq < 400; ++seq) {
    std::set<term> words;
    for (auto count = 2 + random() % 5; count > 0; --count) {
      words.insert(random() % 25);
    }
    notes.push_back({seq, {words.begin(), words.end()}});
    const auto home = std::ranges::find_if(expected, [&](const auto& group) {
      return jaccard(notes[group[0]].words, notes[seq].words) >= 0.6;
    });
    (home == expected.end() ? expected.emplace_back() : *home).push_back(seq);
  }
  std::erase_if(expected, [](const auto& group) { return group.size() < 2; });
  CAF_CHECK(expected.size() > 20);
  CAF_CHECK(group_alike(notes, 0.6) == expected);
}

CAF_TEST_FIXTURE_SCOPE_END()
