#define CAF_SUITE store

#include "core/base/json.hpp"
#include "core/ledger/ids.hpp"
#include "persistence/log_store.hpp"
#include "persistence/sqlite/schema.hpp"
#include "tests/support/test.hpp"

#include <sqlite3.h>

using namespace memactor::detail;
namespace fs = std::filesystem;

namespace {

deadline soon() { return deadline::clock::now() + 5s; }

append_batch first_batch(const std::string& name) {
  append_batch batch;
  batch.salted_name = random_bytes(salt_bytes) + name;
  batch.expected = {new_bank_id(), 0, sha256({name})};
  return batch;
}

append_batch& add(append_batch& batch, header head, std::string text = "text") {
  head.seq = head.transaction = batch.expected.seq + batch.records.size() + 1;
  record made{head, payload{.salt = random_bytes(salt_bytes), .text = std::move(text)}};
  batch.records.push_back(
      seal(made, batch.records.empty() ? batch.expected.hash : batch.records.back().hash));
  if (is_erasure(head.type)) {
    batch.erasures.push_back(head);
  }
  return batch;
}

append_batch next_batch(log_store& store, std::string_view name) {
  append_batch batch;
  batch.expected = store.head(name);
  return batch;
}

std::string commit(log_store& store, const std::vector<const append_batch*>& batches) {
  std::string statuses;
  for (const auto& outcome : store.append(batches, soon())) {
    statuses += outcome.status == append_status::committed  ? 'y'
                : outcome.status == append_status::conflict ? 'c'
                                                            : 'f';
  }
  return statuses;
}

/// What every backend must do.
void check_contract(log_store& store) {
  auto a = first_batch("a");
  auto twin = first_batch("a");
  auto b = first_batch("b");
  CAF_CHECK_EQUAL(commit(store, {&add(add(a, {}), {})}), "y");
  CAF_CHECK_EQUAL(commit(store, {&add(twin, {}), &add(b, {})}), "cy");
  const auto bank = a.expected.bank;
  CAF_CHECK(store.head("a") == (bank_head{bank, 2, a.records[1].hash}));
  CAF_CHECK(store.read(bank, 2, 9).at(0).payload == a.records[1].payload);

  auto winner = next_batch(store, "a");
  auto loser = winner;
  auto copy = next_batch(store, "b");
  copy.copies = {{2, {bank, 1}}};
  CAF_CHECK_EQUAL(commit(store, {&add(winner, {}), &add(loser, {}), &add(copy, {})}), "ycy");
  CAF_CHECK_EQUAL(store.changes({0, 100}).size(), 5U);

  constexpr auto kind = derived_kind::checkpoint;
  store.save_derived(bank, kind, {1, 2, "derived"}, 3, soon());
  store.save_derived(bank, kind, {3, 3, "spared"}, 3, soon());
  CAF_CHECK(store.first_derived(bank, kind, 1, 9).value().bytes == "derived");
  CAF_CHECK(!store.first_derived(bank, derived_kind::embeddings, 1, 9));
  auto erase = next_batch(store, "a");
  auto late_copy = next_batch(store, "b");
  late_copy.copies = {{3, {bank, 1}}};
  CAF_CHECK_EQUAL(commit(store, {&add(erase, {.type = record_type::erase, .refs = {1}})}), "y");
  CAF_CHECK_EQUAL(commit(store, {&add(late_copy, {})}), "c");
  CAF_CHECK(is_blank_payload(store.read(bank, 1, 1).at(0).payload));
  store.save_derived(bank, kind, {1, 2, "stale"}, 3, soon());
  CAF_CHECK_EQUAL(store.first_derived(bank, kind, 1, 9).value().bytes, "spared");

  CAF_CHECK(store.claim({bank, 1}, 1, 60, soon()) && !store.claim({bank, 1}, 2, 60, soon()));
  CAF_CHECK(store.claim({bank, 1}, 1, 0, soon()) && store.claim({bank, 1}, 2, 60, soon()));
  if (auto* registry = store.registry()) {
    registry->join({.id = 7, .address = "a:1"}, 60);
    auto deposed = next_batch(store, "a");
    auto owners = deposed;
    deposed.node = 8;
    owners.node = 7;
    CAF_CHECK_EQUAL(commit(store, {&add(deposed, {}), &add(owners, {})}), "fy");
  }

  CAF_CHECK(!store.purge(soon()));
  CAF_CHECK(store.backlog().copies == std::vector<record_address>({{b.expected.bank, 2}}));
  auto erase_bank = next_batch(store, "b");
  CAF_CHECK_EQUAL(commit(store, {&add(erase_bank, {.type = record_type::erase_bank})}), "y");
  CAF_CHECK(store.purge(soon()));
  CAF_CHECK(store.backlog().erasures.empty());
  CAF_CHECK_EQUAL(store.head("b").bank, 0U);
  CAF_CHECK_EQUAL(store.banks(0, 10).at(1).salted_name, "");
}

} // namespace

CAF_TEST_FIXTURE_SCOPE(store_tests, fixture)

CAF_TEST(the contract holds) {
  check_contract(*open_store(settings.store, soon()));
  check_contract(*open_store(":memory:", soon()));
}

CAF_TEST(files are private) {
  settings.store = folder.path("new/deeper/store.db");
  note("x");
  int files = 0;
  for (const auto& each : fs::recursive_directory_iterator(folder.path())) {
    CAF_CHECK((each.status().permissions() & (fs::perms::group_all | fs::perms::others_all)) ==
              fs::perms::none);
    ++files;
  }
  CAF_CHECK_EQUAL(files, 6);
}

CAF_TEST(other files are refused and left untouched) {
  const auto check_refused = [&](std::string_view cause) {
    const auto before = folder.all_bytes();
    CHECK_HAS(runtime::open(settings).error().message, cause);
    CAF_CHECK(folder.all_bytes() == before);
    CAF_CHECK(!fs::exists(settings.store + "-lock"));
  };
  for (const auto* text : {"x", "some notes of mine, not a database at all"}) {
    folder.write("store.db", text);
    check_refused("is not a memactor store");
  }
  fs::remove(settings.store);
  sql("PRAGMA journal_mode = WAL; CREATE TABLE mine(x)");
  check_refused("is not a memactor store");
  fs::remove(settings.store);
  note("x");
  sql("PRAGMA user_version = 99");
  fs::remove(settings.store + "-lock");
  check_refused("has store format 99");
}

CAF_TEST(an upgrade keeps the data or changes nothing) {
  note("kept");
  restart();
  std::vector steps(schema_steps().begin(), schema_steps().end());
  const auto format = steps.size();
  connection db(settings.store, SQLITE_OPEN_READWRITE);
  steps.push_back("CREATE TABLE later(x); SELECT broken FROM nowhere");
  CAF_CHECK(!attempt([&] { upgrade_schema(db, "", steps); }).ok());
  CAF_CHECK_EQUAL(stored_format(db, "", 9), format);
  steps.back() = "CREATE TABLE later AS SELECT seq FROM records";
  upgrade_schema(db, "", steps);
  CAF_CHECK_EQUAL(stored_format(db, "", 9), format + 1);
  CAF_CHECK(db.number("SELECT count(*) FROM later") == 1U);
}

CAF_TEST(verify names a record in which any byte was changed) {
  note("one");
  note("two",
       R"({"source":"ann","trust":"user","tags":["t"],"session":"s","expires_at":1900000000})");
  note("three");
  for (const std::string column : {"header", "payload", "hash"}) {
    const auto original = sql("SELECT hex(" + column + ") FROM records WHERE seq = 2");
    const auto store_as = [&](const std::string& hex) {
      sql(fmt::format("UPDATE records SET {} = x'{}' WHERE seq = 2", column, hex));
    };
    for (std::size_t digit = 1; digit < original.size(); digit += column == "hash" ? 16 : 2) {
      auto changed = original;
      changed[digit] = changed[digit] == '0' ? '1' : '0';
      store_as(changed);
      CHECK_JSON(call("verify").at("first_bad_seq"), "2");
    }
    store_as(original);
  }
  CAF_CHECK(verifies());
}

CAF_TEST(verify finds what was removed or renamed) {
  const std::vector<std::pair<std::string, std::string>> damage{
      {"UPDATE records SET payload = zeroblob(length(payload)) WHERE seq = 2", "2"},
      {"DELETE FROM records WHERE seq = 2", "2"},
      {"DELETE FROM records WHERE seq = 3", "3"},
      {"UPDATE records SET seq = 9 WHERE seq = 1", "1"},
      {"UPDATE banks SET (seq, hash) = (SELECT seq, hash FROM records WHERE seq = 2)", "3"},
      {"UPDATE blobs SET bytes = bytes || 'x'", "1"}};
  for (const auto& [statement, seq] : damage) {
    restart();
    fs::remove(settings.store);
    call("append", R"({"items":[{"content":"1"},{"content":"2"},{"content":"3"}]})");
    sql(statement);
    CHECK_JSON(call("verify").at("first_bad_seq"), seq);
    CHECK_JSON(call("doctor").at("healthy"), "false");
  }
}

CAF_TEST(malformed JSON within a record is damage) {
  CAF_CHECK(attempt([] { return stored_json("{\"a\":"); }).error().code == error_code::corrupt);
}

CAF_TEST(a damaged bank is not served and spares the others) {
  note("one");
  call("append", R"({"bank":"sound","items":[{"content":"two"}]})");
  sql("UPDATE records SET payload = replace(payload, 'one', 'two') WHERE position = 1");
  CHECK_HAS(error_of("list", "{}"), "corrupt: record 1");
  CHECK_JSON(listed(R"({"bank":"sound"})"), R"(["two"])");
}

CAF_TEST_FIXTURE_SCOPE_END()
