// The parts of `postgres_store` that work on the database as a whole.

#include "persistence/migration.hpp"
#include "persistence/postgres/postgres_store.hpp"
#include "persistence/postgres/schema.hpp"
#include "persistence/sqlite/backup.hpp"

#include <thread>

namespace memactor::detail {

bool postgres_store::purge(deadline) {
  pool_.write(
      "DELETE FROM memactor.purges WHERE NOT EXISTS (SELECT FROM memactor.copies WHERE due)");
  return backlog().erasures.empty();
}

std::optional<std::string> postgres_store::residue() const {
  return "PostgreSQL's old row versions, write-ahead log and standbys, which memactor cannot check";
}

std::uint64_t postgres_store::backup(const std::string& path) {
  return write_backup(path, [this](const std::string& draft) {
    const auto copy = open_store(draft, after_seconds(pg_pool::patience_seconds));
    copy_store(*this, *copy);
    copy->close();
  });
}

std::uint64_t postgres_store::size() {
  auto found = pool_.read(
      "SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relnamespace = "
      "'memactor'::regnamespace AND relkind = 'r'");
  found.next();
  return found.number(0);
}

/// PostgreSQL passes over another's table with a mere warning, and keeps the old rows that any
/// snapshot may still see.
void postgres_store::require_vacuum_would_work(deadline until) {
  auto foreign = pool_.read(
      R"(SELECT 1 FROM pg_class, pg_database WHERE relnamespace = 'memactor'::regnamespace
    AND relkind = 'r' AND datname = current_database() AND NOT pg_has_role(relowner, 'USAGE')
    AND NOT pg_has_role(datdba, 'USAGE'))");
  if (foreign.next()) {
    fail(error_code::denied, "nothing was rewritten: only the role that owns memactor's tables or "
                             "their database can vacuum them");
  }
  const auto is_held = [&] {
    auto holders = pool_.read(R"(SELECT 1 FROM (
        SELECT backend_xmin FROM pg_stat_activity WHERE datid IS NULL OR datname = current_database()
        UNION ALL SELECT xmin FROM pg_replication_slots
        UNION ALL SELECT transaction FROM pg_prepared_xacts) AS t(oldest)
      WHERE age(oldest) >= (SELECT min(age(xmin)) FROM memactor.records WHERE substr(header, 2, 1) >= '\x0e'
        AND substr(header, 2, 1) <= '\x12' AND get_byte(header, 1) IN (15, 16) AND age(xmin) > 0))");
    return holders.next();
  };
  // A transaction that is only passing through ends soon.
  const auto patience = std::min(until, after_seconds(1));
  while (is_held()) {
    if (deadline::clock::now() >= patience) {
      fail(error_code::unavailable,
           "nothing was rewritten: an open transaction, a replication slot or a standby can still "
           "see erased text; end it, then vacuum again");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

std::uint64_t postgres_store::vacuum(deadline until) {
  require_vacuum_would_work(until);
  pool_.with_connection([&](pg_connection& db) {
    db.script("VACUUM FULL memactor.records, memactor.derived, memactor.banks", until);
  });
  return size();
}

health_check postgres_store::durability() {
  auto found = pool_.read(
      "SELECT current_setting('fsync') = 'on', current_setting('synchronous_standby_names') <> ''");
  found.next();
  if (found.number(0) == 0) {
    return {"durability", false,
            "fsync is off, so a crash of the database's host can lose or damage commits"};
  }
  return {"durability", true,
          found.number(1) != 0 ? "every commit waits for a synchronous standby"
                               : "every commit is synced on the primary alone; losing that host "
                                 "needs a synchronous standby"};
}

std::vector<health_check> postgres_store::examine() {
  auto version = pool_.read("SELECT current_setting('server_version'), EXISTS (SELECT FROM "
                            "memactor.records WHERE seq = 1 AND "
                            "bank NOT IN (SELECT id FROM memactor.banks))",
                            {}, 60 * pg_pool::patience_seconds);
  version.next();
  std::vector<health_check> checks{{"store", true,
                                    fmt::format("{}: format {}, {} bytes, PostgreSQL {}", place_,
                                                newest_pg_format(), size(), version.bytes(0))},
                                   durability()};
  if (version.number(1) != 0) {
    checks.push_back({"banks", false, "there are records whose bank's row is missing"});
  }
  return checks;
}

} // namespace memactor::detail
