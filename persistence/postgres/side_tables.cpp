// The parts of `postgres_store` that keep what stands beside the log.

#include "persistence/postgres/postgres_store.hpp"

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

std::vector<derived_blob> postgres_store::starts_of_derived(bank_id bank, derived_kind kind,
                                                            std::size_t bytes) {
  auto found =
      pool_.read("SELECT first, last, substr(bytes, 1, $3::bigint::int) FROM memactor.derived "
                 "WHERE bank = $1 AND kind = $2 ORDER BY first",
                 {bank, static_cast<int>(kind), bytes});
  std::vector<derived_blob> starts;
  while (found.next()) {
    starts.push_back(
        {stored_seq(found.number(0)), stored_seq(found.number(1)), std::string(found.bytes(2))});
  }
  return starts;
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
  pool_.write("INSERT INTO memactor.tokens VALUES ($1, $2, $3, $4, $5, $6)",
              {token.hash, token.grantee, token.label, to_micros(token.created_at),
               to_micros(token.expires_at), token.requests_per_minute});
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
                   from_micros(static_cast<std::int64_t>(found.number(3))),
                   from_micros(static_cast<std::int64_t>(found.number(4))), found.number(5)});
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

} // namespace memactor::detail
