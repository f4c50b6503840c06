#define CAF_SUITE postgres

// What is particular to PostgreSQL. Other suites run on it too; see tests/CMakeLists.txt.

#include "tests/support/process.hpp"

#include <memactor/migrate.hpp>

#include <libpq-fe.h>

CAF_TEST_FIXTURE_SCOPE(postgres_tests, fixture)

CAF_TEST(a store moves there and back with its ids and hashes) {
  const auto database = std::exchange(settings.store, folder.path("first.db"));
  settings.embed = [](const strings& texts) {
    return std::vector(texts.size(), std::vector{1.0F});
  };
  const auto kept = note("kept", R"({"session":"s"})");
  const auto erased = note("zqx");
  call("copy", R"({"ids":[$,$],"to":"a"})", kept, erased);
  call("append", R"({"bank":"gone","items":[{"content":"zqx"}]})");
  call("forget", R"({"bank":"gone","all":true})");
  call("append", R"({"bank":"gone","key":"k","items":[{"content":"again"}]})");
  call("forget", R"({"ids":[$]})", erased);
  call("grant", R"({"bank":"*","grantee":"ann","role":"read"})");
  // The forget may have taken the stored vectors of other items, which are made again on waking.
  restart();
  call("reindex");
  const auto token = call("create_token", R"({"grantee":"ann"})").at("token");
  const auto picture = [&] {
    auto banks = pluck(call("banks").at("banks"), "/hash");
    std::ranges::sort(banks, {}, text_of);
    return write_json(with("[$,$,$,$,$,$]", banks, call("list", R"({"agent":"ann"})"),
                           call("list", R"({"bank":"a"})"), call("verify", R"({"bank":null})"),
                           call("identify", R"({"token":$})", token), call("reindex")));
  };
  const auto before = picture();
  for (const auto& next : {database, folder.path("second.db")}) {
    CHECK_HAS(run({"migrate", "--store", settings.store, next}).output, "banks: 5");
    restart();
    settings.store = next;
    CAF_CHECK_EQUAL(picture(), before);
  }
  // The copy is still tied to its original.
  call("forget", R"({"ids":[$]})", kept);
  CHECK_JSON(listed(R"({"bank":"a"})"), "[]");
  CHECK_HAS(migrate(database, settings.store).error().message,
            "holds records that the source has not");
  CAF_CHECK_EQUAL(must(migrate(settings.store, database)).banks, 5U);
  restart();
  settings.store = database;
  CHECK_JSON(listed(), "[]");
  CAF_CHECK(verifies());
}

CAF_TEST(a backup is one SQLite file without a log) {
  note("kept");
  const auto bytes = call("backup", R"({"to":$})", folder.path("out/copy.db")).at("bytes");
  const auto file = read_all(folder.path("out/copy.db"));
  CAF_CHECK_EQUAL(bytes.to_number<std::size_t>(), file.size());
  // This byte of the header is 2 in a file that needs a write-ahead log.
  CAF_CHECK(file.at(18) == 1);
  CAF_CHECK_EQUAL(std::ranges::distance(std::filesystem::directory_iterator(folder.path("out"))),
                  1);
  restart();
  settings.store = folder.path("out/copy.db");
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(a forget ends at hidden and says why) {
  const auto done = call("forget", R"({"ids":[$]})", note("zqx"));
  CHECK_JSON(done.at("state"), R"("hidden")");
  CHECK_HAS(write_json(done.at("waiting_for")), "write-ahead log");
  CHECK_JSON(call("doctor").at("healthy"), "true");
  CAF_CHECK_EQUAL(sql("ANALYZE records; SELECT count(*) FROM pg_stats WHERE attname = 'payload'"),
                  "0");
  CHECK_LACKS(stored_bytes(), "zqx");
}

CAF_TEST(a vacuum that would leave erased text says so) {
  const auto id = note("zqx");
  const std::unique_ptr<PGconn, decltype(&PQfinish)> reader(PQconnectdb(settings.store.c_str()),
                                                            PQfinish);
  PQclear(PQexec(reader.get(), "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"));
  call("forget", R"({"ids":[$]})", id);
  CHECK_HAS(error_of("vacuum", "{}"), "unavailable: nothing was rewritten");
  PQclear(PQexec(reader.get(), "COMMIT"));
  CAF_CHECK_EQUAL(error_of("vacuum", "{}"), "ok");

  sql("CREATE ROLE guest LOGIN; GRANT USAGE ON SCHEMA memactor TO guest;"
      "GRANT ALL ON ALL TABLES IN SCHEMA memactor TO guest");
  settings.store = settings.store + "&user=guest";
  CHECK_HAS(error_of("vacuum", "{}"), "denied: nothing was rewritten");
}

CAF_TEST(the feed skips no commit that overtook an open transaction) {
  note("first");
  const auto cursor = call("changes").at("cursor");
  const std::unique_ptr<PGconn, decltype(&PQfinish)> slow(PQconnectdb(settings.store.c_str()),
                                                          PQfinish);
  PQclear(PQexec(slow.get(), "BEGIN; SELECT pg_current_xact_id()"));
  const auto second = note("second");
  const auto held = call("changes", R"({"cursor":$})", cursor);
  CHECK_JSON(held.at("events"), "[]");
  PQclear(PQexec(slow.get(), "COMMIT"));
  CAF_CHECK_EQUAL(text_of(json::value(call("changes", R"({"cursor":$})", held.at("cursor")))
                              .at_pointer("/events/0/ids/0")),
                  second);
}

CAF_TEST(the feed goes on after a restore into a younger server) {
  note("first");
  sql("UPDATE records SET position = position + (1::bigint << 50)");
  const auto cursor = call("changes").at("cursor");
  note("second");
  CAF_CHECK_EQUAL(call("changes", R"({"cursor":$})", cursor).at("events").as_array().size(), 1U);
}

CAF_TEST(an upgrade waits until the older nodes have stopped) {
  note("kept");
  sql("DROP INDEX authorities; ALTER TABLE tokens DROP expires_at, DROP requests_per_minute;"
      "ALTER TABLE store DROP CONSTRAINT store_pkey; UPDATE store SET format = 1;"
      "INSERT INTO nodes VALUES (1, 'a:1', 1, false, 0, now() + interval '1 hour')");
  CHECK_HAS(runtime::open(settings).error().message, "nodes of an older version still run");
  sql("UPDATE nodes SET lease_ends = now()");
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(other schemas and bad URLs are refused clearly) {
  note("x");
  sql("UPDATE store SET format = 99");
  CHECK_HAS(runtime::open(settings).error().message, "has store format 99");
  sql("DROP TABLE store");
  CHECK_HAS(runtime::open(settings).error().message, "is not a memactor store");
  for (const auto& url :
       {"postgresql://u:hunter2%zz@/db", "postgresql://u:hunter2@/db?host=/nonexistent"}) {
    CHECK_LACKS(runtime::open({.store = url}).error().message, "hunter2");
  }
  // libpq takes a piece of each of these passwords for a host or a port.
  for (const auto& url :
       {"postgresql://u:a@hunter2@localhost/db", "postgresql://localhost:hunter2/a@localhost/db"}) {
    const auto message = runtime::open({.store = url}).error().message;
    CHECK_HAS(message, "in a password, write @ as %40");
    CHECK_LACKS(message, "hunter2");
  }
}

CAF_TEST(processes that start together make one store and one chain) {
  std::vector<std::unique_ptr<process>> writers;
  for (int i = 0; i < 4; ++i) {
    writers.push_back(std::make_unique<process>(strings{"batch", "--store", settings.store}));
    writers.back()->send(repeated(R"({"op":"append","bank":"b","items":[{"content":"x"}]})"
                                  "\n",
                                  50));
  }
  for (const auto& writer : writers) {
    CHECK_LACKS(writer->finish().output, "error");
  }
  CHECK_JSON(call("verify"), R"({"ok":true,"valid":true,"records":200})");
}

CAF_TEST_FIXTURE_SCOPE_END()
