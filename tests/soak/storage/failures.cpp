#define CAF_SUITE failures

// The store cannot be used for a while. Each test goes on in the runtime that met the failure.

#include "tests/soak/storage/disk.hpp"
#include "tests/soak/storage/soak.hpp"
#include "tests/support/chat.hpp"

#include <sqlite3.h>
#include <sys/resource.h>

#include <csignal>

namespace fs = std::filesystem;

namespace {

struct failing_disk {
  std::atomic<disk_request::kind_type> failing = disk_request::read;
  std::atomic<int> error = SQLITE_OK;
  /// Requests of that kind fail once this many have passed.
  std::atomic<int> grace = 0;
  simulated_disk disk{[this](const disk_request& request) {
    return request.kind == failing && --grace < 0 ? error.load() : SQLITE_OK;
  }};
};

struct failing_store : failing_disk, chat {
  /// Makes each request of this kind in turn the first to fail, until the work outlasts none.
  void fail_at_every_step(disk_request::kind_type kind, int code, const std::string& cause) {
    failing = kind;
    int steps = 0;
    int refusals = 0;
    for (bool struck = true; struck; ++steps) {
      restart();
      fs::remove(settings.store);
      const auto requests = prepare();
      grace = steps;
      error = code;
      for (const auto& [op, fields] : requests) {
        if (const auto outcome = error_of(op, "$", fields); outcome != "ok") {
          CHECK_HAS(outcome, "unavailable: ");
          CHECK_HAS(outcome, cause);
          ++refusals;
        }
      }
      struck = grace < 0;
      error = SQLITE_OK;
      for (const auto& [op, fields] : requests) {
        call(op, "$", fields);
      }
      check_whole();
    }
    CAF_CHECK(refusals > 0);
    fmt::print("'{}' at each of {} requests: {} calls refused\n", cause, steps - 1, refusals);
  }

  std::vector<std::pair<std::string, json::value>> prepare() {
    note("before");
    const auto secret = note("swordfish");
    call("copy", R"({"ids":[$],"to":"other"})", secret);
    call("add_messages", R"({"bank":"chat","session":"s","messages":$})", numbered_turns(0, 12));
    restart();
    memory();
    return {{"append", with(R"({"key":"1","items":[{"content":"first"},{"content":"second"}]})")},
            {"compact", with(R"({"bank":"chat","budget":400})")},
            {"forget", with(R"({"key":"2","ids":[$]})", secret)},
            {"recall", with(R"({"query":"before"})")}};
  }

  void check_whole() {
    CHECK_JSON(listed(), R"(["before","first","second"])");
    CHECK_JSON(listed(R"({"bank":"other"})"), "[]");
    CAF_CHECK(history(R"({"bank":"chat"})") == numbered_turns(0, 12));
    CAF_CHECK(!listed(R"({"bank":"chat","kind":"summary"})").empty());
    CHECK_JSON(call("doctor").at("healthy"), "true");
    CHECK_LACKS(stored_bytes(), "swordfish");
  }

  std::string try_note(std::string_view content) {
    return error_of("append", R"({"items":[{"content":$}]})", content);
  }
};

/// Root may write to any file, so it becomes the folder's owner `nobody` for a while.
class ordinary_user {
public:
  explicit ordinary_user(const std::string& folder) {
    constexpr uid_t nobody = 65'534;
    CAF_REQUIRE(!was_root_ || (::chown(folder.c_str(), nobody, nobody) == 0 &&
                               ::setresuid(nobody, nobody, 0) == 0));
  }
  ordinary_user(const ordinary_user&) = delete;
  ~ordinary_user() { CAF_CHECK(!was_root_ || ::setresuid(0, 0, 0) == 0); }

private:
  bool was_root_ = ::getuid() == 0;
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(suspension_tests, fixture)

// This forks, so it comes before any test that starts threads.
CAF_TEST(a suspended process that holds the lock delays writes and no read) {
  const auto holder = in_child([&] {
    std::atomic<bool> stops = false;
    const simulated_disk disk([&](const disk_request& request) {
      if (request.kind == disk_request::sync && stops.exchange(false)) {
        std::raise(SIGSTOP);
      }
      return SQLITE_OK;
    });
    note("before");
    stops = true;
    note("suspended");
    restart();
  });
  CAF_REQUIRE(WIFSTOPPED(status_of(holder)));
  CHECK_JSON(listed(), R"(["before"])");
  // On a busy machine, the caller's own deadline may pass before the store has given its reason.
  CAF_CHECK(eventually([&] {
    const auto outcome = error_of("append", R"({"timeout_ms":200,"items":[{"content":"no"}]})");
    CAF_CHECK(outcome != "ok");
    return outcome.starts_with("unavailable: another process kept");
  }));
  auto patient = memory().append_async({"b", {{"after"}}});
  ::kill(holder, SIGCONT);
  CAF_CHECK(patient.get().ok());
  CAF_CHECK_EQUAL(status_of(holder), 0);
  CHECK_JSON(listed(), R"(["before","suspended","after"])");
  CAF_CHECK(verifies());
}

CAF_TEST_FIXTURE_SCOPE_END()

CAF_TEST_FIXTURE_SCOPE(failure_tests, failing_store)

CAF_TEST(a full disk) { fail_at_every_step(disk_request::write, SQLITE_FULL, "disk is full"); }

CAF_TEST(failing writes) {
  fail_at_every_step(disk_request::write, SQLITE_IOERR_WRITE, "I/O error");
}

CAF_TEST(failing syncs) { fail_at_every_step(disk_request::sync, SQLITE_IOERR_FSYNC, "I/O error"); }

CAF_TEST(failing truncations) {
  failing = disk_request::truncate;
  const auto id = note("swordfish");
  error = SQLITE_IOERR_TRUNCATE;
  const auto reply = call("forget", R"({"ids":[$]})", id);
  CHECK_JSON(reply.at("state"), R"("hidden")");
  error = SQLITE_OK;
  CHECK_JSON(call("forget_status", R"({"transaction":$})", reply.at("transaction")).at("state"),
             R"("purged")");
  CHECK_LACKS(stored_bytes(), "swordfish");
}

CAF_TEST(failing reads) { fail_at_every_step(disk_request::read, SQLITE_IOERR_READ, "I/O error"); }

CAF_TEST(the kernel refuses to grow a file) {
  note("before");
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1U << 20U, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  const auto outcome = try_note(std::string(2U << 20U, 'x'));
  ::setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_HAS(outcome, "unavailable: cannot use the store");
  note("after");
  CHECK_JSON(listed(), R"(["before","after"])");
  CAF_CHECK(verifies());
}

CAF_TEST(a store that is read only serves reads until it is writable again) {
  const ordinary_user user(folder.path());
  note("before");
  restart();
  fs::permissions(settings.store, fs::perms::owner_write, fs::perm_options::remove);
  CHECK_JSON(listed(), R"(["before"])");
  CHECK_HAS(try_note("refused"), "is read-only");
  fs::permissions(settings.store, fs::perms::owner_write, fs::perm_options::add);
  CAF_CHECK_EQUAL(try_note("after"), "ok");
  restart();
  CAF_CHECK_EQUAL(try_note("reopened"), "ok");
  CHECK_JSON(listed(), R"(["before","after","reopened"])");
  CAF_CHECK(verifies());
}

CAF_TEST_FIXTURE_SCOPE_END()
