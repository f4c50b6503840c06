// The parts of `sqlite_store` that keep what can be made again from the log.

#include "persistence/sqlite/erasure.hpp"
#include "persistence/sqlite/sqlite_store.hpp"

namespace memactor::detail {
namespace {

void free_derived(connection& db, bank_id bank, std::int64_t kind, seq_t from, seq_t to) {
  std::vector<std::uint64_t> blobs;
  for (auto found = db.query("DELETE FROM derived WHERE bank = ? AND kind = ? AND first BETWEEN ? "
                             "AND ? RETURNING blob",
                             bank, kind, from, to);
       found.next();) {
    blobs.push_back(found.number(0));
  }
  for (const auto blob : blobs) {
    free_blob(db, blob);
  }
}

} // namespace

void sqlite_store::save_derived(bank_id bank, derived_kind kind, const derived_blob& blob,
                                seq_t made_at, deadline until) {
  const auto number = static_cast<std::int64_t>(kind);
  const auto db = database_.write(until);
  write_transaction writing(*db);
  if (db->number("SELECT 1 FROM banks WHERE id = ? AND erased_at <= ? AND lookup IS NOT NULL", bank,
                 made_at)) {
    free_derived(*db, bank, number, blob.first, blob.first);
    db->run("INSERT INTO derived VALUES (?, ?, ?, ?, ?, ?)", bank, number, blob.first, blob.last,
            store_blob(*db, blob.bytes), blob.bytes.size());
    writing.commit();
  }
}

std::optional<derived_blob> sqlite_store::first_derived(bank_id bank, derived_kind kind, seq_t from,
                                                        seq_t to) {
  const auto db = database_.read();
  auto found =
      db->query("SELECT first, last, bytes, size FROM derived JOIN blobs ON id = blob "
                "WHERE bank = ? AND kind = ? AND first BETWEEN ? AND ? ORDER BY first LIMIT 1",
                bank, static_cast<std::int64_t>(kind), from, to);
  if (!found.next()) {
    return std::nullopt;
  }
  return derived_blob{stored_seq(found.number(0)), stored_seq(found.number(1)),
                      std::string(found.bytes(2).substr(0, found.number(3)))};
}

std::vector<derived_blob> sqlite_store::starts_of_derived(bank_id bank, derived_kind kind,
                                                          std::size_t bytes) {
  const auto db = database_.read();
  std::vector<derived_blob> starts;
  for (auto found = db->query(
           "SELECT first, last, blob FROM derived WHERE bank = ? AND kind = ? ORDER BY first", bank,
           static_cast<std::int64_t>(kind));
       found.next();) {
    starts.push_back({stored_seq(found.number(0)), stored_seq(found.number(1)),
                      db->read_start("blobs", "bytes", found.number(2), bytes)});
  }
  return starts;
}

void sqlite_store::drop_derived(bank_id bank, derived_kind kind, deadline until) {
  const auto db = database_.write(until);
  write_transaction writing(*db);
  free_derived(*db, bank, static_cast<std::int64_t>(kind), 1, max_seq);
  writing.commit();
}

} // namespace memactor::detail
