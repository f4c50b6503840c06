// The parts of `sqlite_store` that keep what can be made again from the log.

#include "persistence/sqlite/erasure.hpp"
#include "persistence/sqlite/sqlite_store.hpp"

namespace memactor::detail {
namespace {

constexpr std::int64_t checkpoint_kind = 0;
constexpr std::int64_t embeddings_kind = 1;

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

void save_derived(connection& db, bank_id bank, std::int64_t kind, const checkpoint_blob& blob,
                  seq_t made_at) {
  write_transaction writing(db);
  if (db.number("SELECT 1 FROM banks WHERE id = ? AND erased_at <= ? AND lookup IS NOT NULL", bank,
                made_at)) {
    free_derived(db, bank, kind, blob.first, blob.first);
    db.run("INSERT INTO derived VALUES (?, ?, ?, ?, ?, ?)", bank, kind, blob.first, blob.last,
           store_blob(db, blob.bytes), blob.bytes.size());
    writing.commit();
  }
}

std::optional<checkpoint_blob> first_derived(connection& db, bank_id bank, std::int64_t kind,
                                             seq_t from, seq_t to) {
  auto found =
      db.query("SELECT first, last, bytes, size FROM derived JOIN blobs ON id = blob "
               "WHERE bank = ? AND kind = ? AND first BETWEEN ? AND ? ORDER BY first LIMIT 1",
               bank, kind, from, to);
  if (!found.next()) {
    return std::nullopt;
  }
  return checkpoint_blob{static_cast<seq_t>(found.number(0)), static_cast<seq_t>(found.number(1)),
                         std::string(found.bytes(2).substr(0, found.number(3)))};
}

} // namespace

void sqlite_store::save_checkpoint(bank_id bank, const checkpoint_blob& blob, seq_t made_at,
                                   deadline until) {
  save_derived(*database_.write(until), bank, checkpoint_kind, blob, made_at);
}

std::optional<std::string> sqlite_store::load_checkpoint(bank_id bank, seq_t first) {
  auto found = first_derived(*database_.read(), bank, checkpoint_kind, first, first);
  return found ? std::optional(std::move(found->bytes)) : std::nullopt;
}

void sqlite_store::save_embeddings(bank_id bank, const checkpoint_blob& blob, seq_t made_at,
                                   deadline until) {
  save_derived(*database_.write(until), bank, embeddings_kind, blob, made_at);
}

std::optional<checkpoint_blob> sqlite_store::next_embeddings(bank_id bank, seq_t seq) {
  return first_derived(*database_.read(), bank, embeddings_kind, seq + 1, max_seq);
}

void sqlite_store::drop_embeddings(bank_id bank, deadline until) {
  const auto db = database_.write(until);
  write_transaction writing(*db);
  free_derived(*db, bank, embeddings_kind, 1, max_seq);
  writing.commit();
}

} // namespace memactor::detail
