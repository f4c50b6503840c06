#define CAF_SUITE undo

#include "core/base/bytes.hpp"
#include "core/search/analyser.hpp"
#include "tests/support/process.hpp"
#include "tests/support/recorder.hpp"

#include <sqlite3.h>

#include <csignal>
#include <random>
#include <unordered_set>

namespace {

/// Another program's long read, which keeps the write-ahead log from being emptied.
class open_reader {
public:
  explicit open_reader(const std::string& path) {
    sqlite3_open(path.c_str(), &db_);
    CAF_REQUIRE_EQUAL(
        sqlite3_exec(db_, "BEGIN; SELECT count(*) FROM records", nullptr, nullptr, nullptr),
        SQLITE_OK);
  }
  ~open_reader() { sqlite3_close(db_); }
  void end() { sqlite3_exec(db_, "COMMIT", nullptr, nullptr, nullptr); }

private:
  sqlite3* db_ = nullptr;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(undo_tests, fixture)

CAF_TEST(derived items inherit the worst of their sources) {
  const auto a = note("a", R"({"trust":"external","sensitivity":"public"})");
  const auto b = note(
      "b",
      R"({"trust":"verified","sensitivity":"restricted","expires_at":"2027-01-01T00:00:00Z"})");
  const auto c =
      note("c", R"({"trust":"verified","sensitivity":"public","derived_from":[$,$]})", a, b);
  const auto d = note("d", R"({"derived_from":[$]})", c);
  const auto found = call("get", R"({"id":$})", d).at("item");
  CHECK_JSON(with("[$,$,$]", found.at("trust"), found.at("sensitivity"), found.at("expires_at")),
             R"(["external","restricted","2027-01-01T00:00:00Z"])");
  CAF_CHECK(call("lineage", R"({"id":$})", c) ==
            with(R"({"ok":true,"ancestors":[$,$],"descendants":[$]})", a, b, d));
}

CAF_TEST(a rollback retracts the closure that its dry run showed) {
  const auto a = note("a");
  const auto b = note("b", R"({"derived_from":[$]})", a);
  const auto c = note("c", R"({"derived_from":[$]})", b);
  note("d");
  const auto transaction = transaction_of(a);
  const auto closure = with("[$,$,$]", a, b, c);
  CAF_CHECK(call("rollback", R"({"transaction":$,"dry_run":true})", transaction).at("retracted") ==
            closure);
  CHECK_JSON(listed(), R"(["a","b","c","d"])");
  const auto done = call("rollback", R"({"transaction":$})", transaction);
  CAF_CHECK(done.at("retracted") == closure);
  CHECK_JSON(listed(), R"(["d"])");
  CHECK_JSON(call("rollback", R"({"transaction":$})", transaction).at("retracted"), "[]");
  CHECK_HAS(error_of("rollback", R"({"transaction":$})", done.at("transaction")),
            "a rollback cannot be rolled back");
  CHECK_HAS(error_of("append", R"({"items":[{"content":"e","derived_from":[$]}]})", a),
            "not_found");
  CHECK_JSON(listed(R"({"at":4})"), R"(["a","b","c","d"])");
  // Retracted descendants are erased too.
  CAF_CHECK(call("forget", R"({"ids":[$]})", b).at("erased") == with("[$,$]", b, c));
  CHECK_JSON(listed(R"({"at":4})"), R"(["a","d"])");
}

CAF_TEST(the chain verifies whichever of three is undone) {
  for (const std::string op : {"rollback", "forget"}) {
    for (std::size_t which = 0; which < 3; ++which) {
      const strings ids{note("1"), note("2"), note("3")};
      const auto done = op == "forget"
                            ? call(op, R"({"ids":[$]})", ids[which])
                            : call(op, R"({"transaction":$})", transaction_of(ids[which]));
      restart();
      CAF_CHECK(verifies());
      CAF_CHECK_EQUAL(listed().size(), 2U);
      CHECK_HAS(error_of("rollback", R"({"transaction":$})", done.at("transaction")),
                "cannot be rolled back");
      call("forget", R"({"all":true})");
    }
  }
}

CAF_TEST(forget needs exactly one selector) {
  note("kept", R"({"session":"s"})");
  for (const auto* fields : {"{}", R"({"ids":[]})", R"({"all":false})",
                             R"({"session":"s","all":true})", R"({"source":""})"}) {
    CHECK_HAS(error_of("forget", fields), "invalid_argument");
  }
  CAF_CHECK_EQUAL(call("forget", R"({"all":true,"dry_run":true})").at("erased").as_array().size(),
                  1U);
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(each selector leaves no byte of any field) {
  settings.trace_file = folder.path("trace.jsonl");
  note("kept");
  for (const std::string selector : {"session", "source", "subject", "cycle"}) {
    const auto fact = call(
        "set_fact", R"({"subject":"zqx","name":"zqx","value":"zqx","source":"zqx","session":"zqx",
        "cycle":"zqx","tags":["zqx"],"metadata":{"zqx":"zqx"},"key":$})",
        "zqx" + selector);
    note("from zqx", R"({"derived_from":[$]})", fact.at("id"));
    call("log_event", R"({"cycle":"other","type":"tool_run","output":"zqx","derived_from":[$]})",
         fact.at("id"));
    CHECK_HAS(folder.all_bytes(), "from zqx");
    const auto done = call("forget", R"({$:"zqx"})", selector);
    CAF_CHECK_EQUAL(done.at("erased").as_array().size(), 3U);
    CHECK_JSON(done.at("state"), R"("purged")");
    CHECK_LACKS(folder.all_bytes(), "zqx");
    CHECK_JSON(listed(), R"(["kept"])");
  }
  CAF_CHECK(verifies());
}

CAF_TEST(a forget is on record and an erased write is not repeated) {
  call("grant", R"({"grantee":"dpo","role":"admin"})");
  const auto first =
      call("append", R"({"key":"k","items":[{"content":"secret"},{"content":"other"}]})");
  const auto done =
      call("forget", R"({"ids":[$],"agent":"dpo","reason":"ticket 7"})", first.at("ids").at(0));
  CHECK_JSON(
      call("forget_status", R"({"transaction":$})", done.at("transaction")),
      R"({"ok":true,"state":"purged","waiting_for":[],"author":"dpo","time":"2026-01-01T00:00:00Z","count":1,"reason":"ticket 7"})");
  CAF_CHECK(call("append", R"({"key":"k","items":[{"content":"a guess"}]})") == first);
  CHECK_JSON(listed(), R"(["other"])");
  call("forget", R"({"ids":[$]})", call("audit").at("events").as_array().back().at("id"));
  CHECK_LACKS(folder.all_bytes(), "ticket");
}

CAF_TEST(an erased bank leaves a nameless tombstone that verifies) {
  call("append", R"({"bank":"patient-kim","items":[{"content":"x"}]})");
  const auto done = call("forget", R"({"bank":"patient-kim","all":true})");
  CHECK_LACKS(folder.all_bytes(), "patient");
  CHECK_JSON(call("banks").at("banks"), "[]");
  CHECK_JSON(call("verify", R"({"bank":null})"), R"({"ok":true,"valid":true,"records":2})");
  CHECK_JSON(
      call("forget_status", R"({"bank":"patient-kim","transaction":$})", done.at("transaction"))
          .at("state"),
      R"("purged")");
  CHECK_JSON(call("append", R"({"bank":"patient-kim","items":[{"content":"y"}]})").at("seq"), "1");
}

CAF_TEST(erasing the original reaches copies of copies) {
  const auto original = note("zqx", R"({"trust":"user"})");
  const auto copy = call("copy", R"({"ids":[$],"to":"team"})", original).at("ids").at(0);
  const auto copied = call("get", R"({"bank":"team","id":$})", copy).at("item");
  CAF_CHECK(copied.at("copied_from") == original.c_str() && copied.at("trust") == "user");
  call("copy", R"({"bank":"team","ids":[$],"to":"third"})", copy);
  call("append", R"({"bank":"team","items":[{"content":"about zqx","derived_from":[$]}]})", copy);
  restart();
  CHECK_JSON(call("forget", R"({"ids":[$]})", original).at("state"), R"("purged")");
  CHECK_LACKS(folder.all_bytes(), "zqx");
}

CAF_TEST(a purge that is held up says so and finishes after a crash) {
  process doomed({"batch", "--store", settings.store});
  const auto id =
      doomed.ask(with(R"({"op":"append","bank":"b","items":[{"content":"zqx"}]})")).at("ids").at(0);
  open_reader reader(settings.store);
  const auto done = doomed.ask(with(R"({"op":"forget","bank":"b","ids":[$]})", id));
  CHECK_JSON(done.at("state"), R"("hidden")");
  CHECK_HAS(write_json(done.at("waiting_for")), "write-ahead log");
  doomed.signal(SIGKILL);
  doomed.finish();
  reader.end();
  CHECK_HAS(folder.all_bytes(), "zqx");
  // Opening the store is enough.
  memory();
  CAF_CHECK(eventually([&] { return folder.all_bytes().find("zqx") == std::string::npos; }));
  CHECK_JSON(call("forget_status", R"({"transaction":$})", done.at("transaction")).at("state"),
             R"("purged")");
}

CAF_TEST(erasing half of five thousand leaves no marker nor stem nor term) {
  constexpr std::size_t stem_bytes = 14;
  std::mt19937 random(5);
  strings stems;
  strings ids;
  for (int batch = 0; batch < 100; ++batch) {
    append_request request{.bank = "b"};
    for (int i = 0; i < 50; ++i) {
      auto& stem = stems.emplace_back("zqa");
      while (stem.size() < stem_bytes) {
        stem += "bcdfghkmnprtvw"[random() % 14];
      }
      stem.back() = 'k';
      request.items.push_back(
          {stem + "ing " + repeated("filler words ", random() % (i == 0 ? 900 : 40))});
    }
    const auto added = must(memory().append(request)).ids;
    ids.insert(ids.end(), added.begin(), added.end());
  }
  CAF_REQUIRE(sql("SELECT count(*) FROM derived") != "0");
  std::vector<bool> doomed(stems.size() / 2, true);
  doomed.resize(stems.size());
  std::shuffle(doomed.begin(), doomed.end(), random);
  for (std::size_t part = 0; part < 5; ++part) {
    strings chosen;
    for (auto i = part; i < ids.size(); i += 5) {
      if (doomed[i]) {
        chosen.push_back(ids[i]);
      }
    }
    CHECK_JSON(call("forget", R"({"ids":$})", chosen).at("state"), R"("purged")");
  }
  // The second look follows a restart, which stores the checkpoints anew.
  for (int look = 0; look < 2; ++look) {
    const auto bytes = folder.all_bytes();
    std::unordered_set<std::string_view> texts;
    for (auto at = bytes.find("zqa"); at != std::string::npos; at = bytes.find("zqa", at + 1)) {
      texts.insert(std::string_view(bytes).substr(at, stem_bytes));
    }
    // The index stores a term as 48 bits of a hash: four high bytes, then two low ones.
    std::unordered_set<std::uint64_t> keys;
    for (std::size_t at = 0; at + 6 <= bytes.size(); ++at) {
      if (bytes[at] != 0 || bytes[at + 1] != 0 || bytes[at + 2] != 0) {
        detail::byte_reader in(std::string_view(bytes).substr(at));
        const std::uint64_t high = in.fixed<std::uint32_t>();
        keys.insert(high << 16U | in.fixed<std::uint16_t>());
      }
    }
    std::size_t wrong = 0;
    std::size_t indexed = 0;
    for (std::size_t i = 0; i < stems.size(); ++i) {
      const auto term = detail::analyser::of("english").analyse(stems[i] + "ing").at(0).id;
      const bool has_term = keys.contains(term * 0x9E3779B97F4A7C15U >> 16U);
      const auto hits = must(memory().recall({.bank = "b", .query = stems[i]})).hits;
      const bool whole = hits.size() == 1 && hits[0].item.id == ids[i] &&
                         hits[0].item.content.text().starts_with(stems[i]);
      wrong += (doomed[i] ? texts.contains(stems[i]) || has_term || !hits.empty() : !whole) ? 1 : 0;
      indexed += has_term ? 1 : 0;
    }
    CAF_CHECK_EQUAL(wrong, 0U);
    // The search does find what is meant to be there.
    CAF_CHECK(texts.size() > 2400 && (look == 0 || indexed > 1500));
    restart();
    CHECK_JSON(call("status").at("items"), "2500");
    restart();
  }
  CAF_CHECK(verifies());
}

CAF_TEST(undoing is traced) {
  const auto id = note("x");
  const auto transaction = transaction_of(id);
  recorder traces(memory());
  call("rollback", R"({"transaction":$})", transaction);
  call("forget", R"({"ids":[$]})", id);
  const auto events = traces.finish();
  CHECK_JSON(pluck(events, "/type"), R"(["rollback","forget","purge"])");
  CAF_CHECK(pluck(events, "/ids/0") == with("[$,$,null]", id, id));
}

CAF_TEST_FIXTURE_SCOPE_END()
