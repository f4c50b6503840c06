#define CAF_SUITE audit

#include "core/base/failure.hpp"
#include "persistence/sqlite/backup.hpp"
#include "tests/support/test.hpp"

#include <fstream>

namespace fs = std::filesystem;

CAF_TEST_FIXTURE_SCOPE(audit_tests, fixture)

CAF_TEST(a checkpoint exposes a truncated or rewritten chain with the public key alone) {
  for (int i = 0; i < 5; ++i) {
    note("x");
    if (i == 2) {
      call("backup", R"({"to":$})", folder.path("three.db"));
    }
  }
  const auto made = call("checkpoint");
  fs::remove(*settings.audit.signing_key);
  const auto check = [&](const json::value& checkpoint) {
    return call("verify", R"({"checkpoint":$,"public_key":$})", checkpoint, made.at("public_key"));
  };
  note("later");
  CHECK_JSON(check(made.at("checkpoint")).at("valid"), "true");
  auto forged = made.at("checkpoint");
  forged.at("seq") = 3;
  CHECK_HAS(text_of(check(forged).at("reason")), "not signed by this key");
  CHECK_HAS(text_of(check(call("checkpoint").at("checkpoint")).at("reason")),
            "not signed by this key");
  restart();
  settings.store = folder.path("three.db");
  CAF_CHECK(verifies());
  CHECK_JSON(check(made.at("checkpoint")).at("first_bad_seq"), "4");
  note("x");
  note("x");
  CHECK_HAS(text_of(check(made.at("checkpoint")).at("reason")),
            "not the one that the checkpoint signed");
}

CAF_TEST(a failed backup names its destination and leaves nothing) {
  note("x");
  folder.write("plain", "x");
  CHECK_HAS(error_of("backup", R"({"to":$})", folder.path("plain/copy.db")),
            "cannot create '" + folder.path("plain/copy.db") + "': Not a directory");
  folder.write("old.db-journal", "x");
  CHECK_HAS(error_of("backup", R"({"to":$})", folder.path("old.db")),
            "old.db-journal' already exists");
  for (const auto& to : {std::string(), folder.path("new/")}) {
    CHECK_HAS(error_of("backup", R"({"to":$})", to), "invalid_argument: 'to' must");
  }
  fs::create_directory(folder.path("real"));
  fs::create_directory_symlink("real", folder.path("link"));
  const auto to = folder.path("link/copy.db");
  const auto spoilt = detail::attempt([&] {
    detail::write_backup(to, [](const std::string& draft) { std::ofstream(draft) << "no store"; });
  });
  CAF_CHECK_EQUAL(spoilt.error().message, "'" + to + "' is not a memactor store");
  CAF_CHECK(fs::is_empty(folder.path("real")));
}

CAF_TEST(a backup of a busy store verifies and never overwrites) {
  std::atomic<bool> done = false;
  note("first");
  auto writing = std::async(std::launch::async, [&, own = memory()] {
    while (!done) {
      must(own.append({"b", {{"a"}, {"b"}}}));
    }
  });
  for (int i = 0; i < 5; ++i) {
    call("backup", R"({"to":$})", folder.path(std::to_string(i)));
    const auto report =
        must(must(runtime::open({.store = folder.path(std::to_string(i))})).verify({.bank = "b"}));
    CAF_CHECK(report.valid && report.records % 2 == 1);
  }
  done = true;
  writing.get();
  CHECK_HAS(error_of("backup", R"({"to":$})", settings.store), "already exists");
  call("vacuum");
  CAF_CHECK(verifies());
}

CAF_TEST(a cycle replays as a graph with totals) {
  const auto id = note("invoice");
  const auto root =
      call(
          "log_event",
          R"({"cycle":"c","type":"model_call","model":"m","tokens_in":10,"tokens_out":5,"elapsed_ms":2.5})")
          .at("id");
  call("recall", R"({"cycle":"c","query":"invoice"})");
  call(
      "log_event",
      R"({"cycle":"c","type":"gate","parent":$,"tokens_in":1,"elapsed_ms":1,"output":{"pass":true}})",
      root);
  const auto written =
      call("append", R"({"cycle":"c","items":[{"content":"a"},{"content":"b"}]})").at("ids");
  call("log_event", R"({"cycle":"another","type":"tool_run","tokens_in":99})");
  const auto trail = call("audit", R"({"cycle":"c"})");
  CHECK_JSON(pluck(trail.at("events"), "/type"), R"(["model_call","read","gate","write"])");
  CAF_CHECK(pluck(trail.at("events"), "/parent") == with("[null,null,$,null]", root));
  CAF_CHECK(pluck(trail.at("events"), "/ids") == with("[[],[$],[],$]", id, written));
  CHECK_JSON(trail.at("totals"), R"({"events":4,"tokens_in":11,"tokens_out":5,"elapsed_ms":3.5})");
  CAF_CHECK(call("audit", R"({"cycle":"c","limit":1})").at("totals") == trail.at("totals"));
  CHECK_JSON(listed(), R"(["invoice","a","b"])");
  CHECK_HAS(error_of("log_event", R"({"type":"gate"})"), "missing field 'cycle'");
}

CAF_TEST(a setting logs every read in batches) {
  settings.audit.log_reads = true;
  note("x");
  for (int i = 0; i < 30; ++i) {
    recalled("x");
  }
  listed(R"({"bank":"unknown"})");
  restart();
  const auto events = call("audit").at("events");
  CAF_CHECK_EQUAL(std::ranges::count(pluck(events, "/op"), "recall"), 30);
  const auto transactions = pluck(events, "/transaction");
  CAF_CHECK(std::adjacent_find(transactions.begin(), transactions.end()) != transactions.end());
  CAF_CHECK_EQUAL(call("banks").at("banks").as_array().size(), 1U);
}

CAF_TEST(totals cannot overflow) {
  CHECK_HAS(error_of("log_event", R"({"cycle":"c","type":"t","elapsed_ms":1e308})"),
            "'elapsed_ms' must be from 0 to");
  for (int count = 0; count < 2; ++count) {
    call("log_event", R"({"cycle":"c","type":"t","tokens_in":9007199254740991,"tokens_out":1})");
  }
  CHECK_JSON(call("audit").at("totals"),
             R"({"events":2,"tokens_in":9007199254740991,"tokens_out":2,"elapsed_ms":0.0})");
}

CAF_TEST_FIXTURE_SCOPE_END()
