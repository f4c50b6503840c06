// The parts of `postgres_store` that keep what stands beside the log, and look after the whole.

#include "persistence/migration.hpp"
#include "persistence/postgres/postgres_store.hpp"
#include "persistence/postgres/tables.hpp"

namespace memactor::detail {

void postgres_store::save_derived(bank_id bank, derived_kind kind, const derived_blob& blob,
                                  seq_t made_at, deadline) {
  // The lock makes an erasure wait, and then find this row.
  pool_.write("INSERT INTO memactor.derived SELECT id, $2, $3, $4, $5 FROM memactor.banks WHERE id "
              "= $1 AND erased_at <= $6 "
              "AND lookup IS NOT NULL FOR SHARE ON CONFLICT (bank, kind, first) DO UPDATE SET last "
              "= $4, bytes = $5",
              {bank, static_cast<int>(kind), blob.first, blob.last, blob.bytes, made_at});
}

std::optional<derived_blob> postgres_store::first_derived(bank_id bank, derived_kind kind,
                                                          seq_t from, seq_t to) {
  auto found = pool_.read("SELECT first, last, bytes FROM memactor.derived WHERE bank = $1 AND "
                          "kind = $2 AND first BETWEEN $3 "
                          "AND $4 ORDER BY first LIMIT 1",
                          {bank, static_cast<int>(kind), from, to});
  if (!found.next()) {
    return std::nullopt;
  }
  return derived_blob{stored_seq(found.number(0)), stored_seq(found.number(1)),
                      std::string(found.bytes(2))};
}

void postgres_store::drop_derived(bank_id bank, derived_kind kind, deadline) {
  pool_.write("DELETE FROM memactor.derived WHERE bank = $1 AND kind = $2",
              {bank, static_cast<int>(kind)});
}

bool postgres_store::claim(const record_address& job, std::uint64_t holder, double seconds,
                           deadline) {
  return pool_
             .write("INSERT INTO memactor.claims VALUES ($1, $2, $3, now() + $4 * interval '1 ms') "
                    "ON CONFLICT (bank, job) DO "
                    "UPDATE SET holder = $3, ends = excluded.ends WHERE claims.holder = $3 OR "
                    "claims.ends <= now()",
                    {job.bank, job.seq, holder,
                     static_cast<std::int64_t>(std::min(seconds, 1e7) * 1000)})
             .changed() == 1;
}

void postgres_store::save_token(const stored_token& token, deadline) {
  pool_.write("INSERT INTO memactor.tokens VALUES ($1, $2, $3, $4)",
              {token.hash, token.grantee, token.label, to_micros(token.created_at)});
}

void postgres_store::drop_token(const digest& hash, deadline) {
  pool_.write("DELETE FROM memactor.tokens WHERE hash = $1", {hash});
}

std::vector<stored_token> postgres_store::tokens(const std::optional<digest>& hash) {
  auto found = hash ? pool_.read("SELECT * FROM memactor.tokens WHERE hash = $1", {*hash})
                    : pool_.read("SELECT * FROM memactor.tokens ORDER BY created_at");
  std::vector<stored_token> all;
  while (found.next()) {
    all.push_back({found.hash(0), std::string(found.bytes(1)), std::string(found.bytes(2)),
                   from_micros(static_cast<std::int64_t>(found.number(3)))});
  }
  return all;
}

purge_backlog postgres_store::backlog() {
  purge_backlog owed;
  for (auto found = pool_.read("SELECT 0, bank, seq FROM memactor.purges UNION ALL SELECT 1, bank, "
                               "seq FROM memactor.copies WHERE due");
       found.next();) {
    (found.number(0) == 0 ? owed.erasures : owed.copies)
        .push_back({found.number(1), stored_seq(found.number(2))});
  }
  return owed;
}

bool postgres_store::purge(deadline) {
  pool_.write(
      "DELETE FROM memactor.purges WHERE NOT EXISTS (SELECT FROM memactor.copies WHERE due)");
  return backlog().erasures.empty();
}

std::optional<std::string> postgres_store::residue() const {
  return "PostgreSQL's old row versions, write-ahead log and standbys, which memactor cannot check";
}

std::uint64_t postgres_store::backup(const std::string& path) {
  return write_new_store(path, [this](const std::string& draft) {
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

std::uint64_t postgres_store::vacuum(deadline until) {
  pool_.with_session([&](pg_session& db) {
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
                                                newest_table_format(), size(), version.bytes(0))},
                                   durability()};
  if (version.number(1) != 0) {
    checks.push_back({"banks", false, "there are records whose bank's row is missing"});
  }
  return checks;
}

} // namespace memactor::detail
