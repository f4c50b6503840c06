#define CAF_SUITE upkeep

// What is served agrees with the log, and erased payloads give their space back.

#include "core/tiers/semantic_tier.hpp"
#include "persistence/log_store.hpp"
#include "tests/support/test.hpp"

namespace {

constexpr std::size_t mebibyte = 1U << 20U;

struct keeping : fixture {
  /// One large event closes the bank's first index checkpoint.
  void close_a_checkpoint() {
    call("log_event", R"({"cycle":"c","type":"t","output":$})", std::string(4 * mebibyte, '.'));
    call("status");
    restart();
  }

  /// Replaces that checkpoint with a well-formed one that tells of other records.
  void forge_checkpoint(const std::function<void(detail::record&)>& change) {
    using namespace detail;
    restart();
    const auto store = open_store(settings.store, after_seconds(60));
    const auto head = store->head("b");
    const auto real = store->first_derived(head.bank, derived_kind::checkpoint, 1, max_seq).value();
    std::vector<record_ptr> records;
    while (records.size() < real.last) {
      for (const auto& stored :
           store->read(head.bank, static_cast<seq_t>(records.size() + 1), real.last)) {
        auto opened = unseal(stored);
        change(opened);
        records.push_back(std::make_shared<record>(std::move(opened)));
      }
    }
    semantic_tier forger(settings.search.language);
    forger.absorb(head.bank, records);
    store->drop_derived(head.bank, derived_kind::checkpoint, after_seconds(60));
    store->save_derived(head.bank, derived_kind::checkpoint, forger.take_checkpoints().at(0),
                        head.seq, after_seconds(60));
  }

  void check_forgery_is_found_and_dropped() {
    const auto report = call("verify");
    CAF_CHECK(report.at("valid") == false);
    CHECK_HAS(write_json(report), "index checkpoint");
    CAF_CHECK(call("doctor").at("healthy") == false);
    call("vacuum");
    restart();
    CAF_CHECK(verifies());
  }

  void churn(int rounds) {
    for (int round = 0; round < rounds; ++round) {
      const json::array items(5, with(R"({"content":$})", repeated("zqx ", mebibyte / 4)));
      call("forget", R"({"ids":$})", call("append", R"({"items":$})", items).at("ids"));
    }
  }
};

} // namespace

CAF_TEST_FIXTURE_SCOPE(upkeep_tests, keeping)

CAF_TEST(an edited checkpoint gives a stranger no rights) {
  note("zqx", R"({"sensitivity":"restricted"})");
  call("grant", R"({"grantee":"ann","role":"read","clearance":"restricted"})");
  close_a_checkpoint();
  forge_checkpoint([](detail::record& each) {
    if (each.head.type == detail::record_type::grant) {
      each.body.value().subject = "eve";
    }
  });
  CHECK_HAS(error_of("list", R"({"agent":"eve"})"), "denied");
  CHECK_JSON(listed(R"({"agent":"ann"})"), R"(["zqx"])");
}

CAF_TEST(an edited checkpoint undoes no rollback) {
  note("kept");
  call("retract", R"({"ids":[$]})", note("withdrawn"));
  close_a_checkpoint();
  forge_checkpoint([](detail::record& each) {
    if (each.head.type == detail::record_type::rollback) {
      each.head.refs = {1};
    }
  });
  CHECK_JSON(listed(), R"(["kept"])");
}

CAF_TEST(an edited sensitivity or expiry shows no text and fails verification) {
  call("grant", R"({"grantee":"ann","role":"read"})");
  note("zqx restricted", R"({"sensitivity":"restricted"})");
  note("zqx expired", R"({"expires_at":"2026-01-01T00:01:00Z"})");
  close_a_checkpoint();
  advance(1h);
  forge_checkpoint([](detail::record& each) {
    if (each.head.type == detail::record_type::note) {
      each.head.sensitivity = sensitivity_level::public_;
      each.head.expires_at = timestamp::max();
    }
  });
  CHECK_LACKS(write_json(ask("list", with(R"({"agent":"ann"})"))), "zqx");
  CHECK_LACKS(write_json(ask("recall", with(R"({"agent":"ann","query":"zqx"})"))), "zqx");
  check_forgery_is_found_and_dropped();
  CHECK_JSON(listed(R"({"agent":"ann"})"), "[]");
}

CAF_TEST(edited index terms fail verification) {
  note("a needle");
  close_a_checkpoint();
  forge_checkpoint([](detail::record& each) {
    if (each.head.type == detail::record_type::note) {
      each.body.value().text = "a thread";
    }
  });
  check_forgery_is_found_and_dropped();
  CHECK_JSON(recalled("needle"), R"(["a needle"])");
}

CAF_TEST(a checkpoint verifies after forgets on both sides of it) {
  const auto early = note("early", R"({"metadata":{"user":"u7"},"external_id":"e"})");
  call("forget", R"({"ids":[$]})", note("soon gone"));
  close_a_checkpoint();
  CAF_CHECK(verifies());
  call("forget", R"({"ids":[$]})", early);
  restart();
  call("status");
  restart();
  CAF_CHECK(sql("SELECT count(*) FROM derived") != "0");
  CAF_CHECK(verifies());
}

CAF_TEST(erased payloads take no room after a vacuum or in a backup) {
  note("kept");
  churn(3);
  const auto copy = folder.path("copy.db");
  CAF_CHECK_LESS(call("backup", R"({"to":$})", copy).at("bytes").to_number<std::size_t>(),
                 mebibyte / 4);
  call("vacuum");
  for (const auto& path : {std::string(settings.store), copy}) {
    restart();
    CAF_CHECK_LESS(std::filesystem::file_size(path), mebibyte / 4);
    settings.store = path;
    CAF_CHECK(verifies());
    CHECK_JSON(listed(), R"(["kept"])");
  }
}

CAF_TEST(a store under churn does not grow by its payloads) {
  note("kept");
  churn(10);
  restart();
  CAF_CHECK_LESS(std::filesystem::file_size(settings.store), 15 * mebibyte);
  CHECK_LACKS(stored_bytes(), "zqx");
  CAF_CHECK(verifies());
}

CAF_TEST_FIXTURE_SCOPE_END()
