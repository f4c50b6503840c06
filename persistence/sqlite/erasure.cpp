#include "persistence/sqlite/erasure.hpp"

namespace memactor::detail {
namespace {

/// In `purges`, in place of a seq: the bank's payloads are still to be zeroed.
constexpr seq_t unfinished_bank = 0;
constexpr std::uint64_t bytes_in_a_step = 1U << 20U;
constexpr std::uint64_t page_bytes = 4096;

/// Gives the size of the payload.
std::uint64_t destroy_record(connection& db, bank_id bank, seq_t seq) {
  std::uint64_t bytes = 0;
  if (const auto row =
          db.number("SELECT position FROM records WHERE bank = ? AND seq = ?", bank, seq)) {
    bytes = db.overwrite("records", "payload", *row);
  }
  db.run("DELETE FROM copies WHERE bank = ? AND seq = ?", bank, seq);
  db.run("UPDATE copies SET due = 1 WHERE from_bank = ? AND from_seq = ?", bank, seq);
  return bytes;
}

void destroy_derived(connection& db, bank_id bank, const header& erasure) {
  std::vector<std::uint64_t> doomed;
  for (auto found = db.query("SELECT first, last, blob FROM derived WHERE bank = ?", bank);
       found.next();) {
    const auto target = std::ranges::lower_bound(erasure.refs, found.number(0));
    if (erasure.type == record_type::erase_bank ||
        (target != erasure.refs.end() && *target <= found.number(1))) {
      doomed.push_back(found.number(2));
    }
  }
  for (const auto blob : doomed) {
    free_blob(db, blob);
    db.run("DELETE FROM derived WHERE bank = ? AND blob = ?", bank, blob);
  }
}

/// Makes a table anew from `selection`, which names the table as it was `old`.
void copy_table(connection& db, std::string_view table, std::string_view selection) {
  std::string definition;
  std::string indexes;
  for (auto found = db.query("SELECT type = 'table', sql FROM sqlite_master WHERE tbl_name = "
                             "CAST(? AS TEXT) AND sql NOT NULL",
                             table);
       found.next();) {
    (found.number(0) != 0 ? definition : indexes) += fmt::format("{};", found.bytes(1));
  }
  db.script(fmt::format(
      "ALTER TABLE {0} RENAME TO old; {1} INSERT INTO {0} SELECT {2}; DROP TABLE old; {3}", table,
      definition, selection, indexes));
}

} // namespace

std::uint64_t store_blob(connection& db, std::string_view bytes) {
  const auto freed = db.number(
      "DELETE FROM free_blobs WHERE (capacity, id) = (SELECT capacity, id FROM free_blobs "
      "WHERE capacity BETWEEN ?1 AND 2 * ?1 LIMIT 1) RETURNING id",
      bytes.size());
  if (freed) {
    db.overwrite("blobs", "bytes", *freed, bytes);
    return *freed;
  }
  db.run("INSERT INTO blobs(bytes) VALUES (?)", bytes);
  return db.last_row();
}

void free_blob(connection& db, std::uint64_t blob) {
  if (db.run("INSERT OR IGNORE INTO free_blobs SELECT length(bytes), id FROM blobs WHERE id = ?",
             blob) > 0) {
    db.overwrite("blobs", "bytes", blob);
  }
}

void destroy(connection& db, bank_id bank, const header& erasure, bool in_steps) {
  std::uint64_t bytes = 0;
  for (const auto seq : erasure.refs) {
    bytes += destroy_record(db, bank, seq);
  }
  if (erasure.keeps_copies()) {
    db.run("DELETE FROM copies WHERE from_bank = ? AND NOT due", bank);
  }
  if (erasure.type == record_type::erase_bank) {
    for (seq_t seq = 1; seq < erasure.seq && !in_steps; ++seq) {
      bytes += destroy_record(db, bank, seq);
    }
    db.overwrite("blobs", "bytes",
                 db.number("SELECT name_blob FROM banks WHERE id = ?", bank).value());
    db.run("UPDATE banks SET lookup = NULL WHERE id = ?", bank);
  }
  if (in_steps) {
    db.run("DELETE FROM copies WHERE bank = ?", bank);
    db.run("UPDATE copies SET due = 1 WHERE from_bank = ?", bank);
    db.run("INSERT INTO purges VALUES (?, ?)", bank, unfinished_bank);
  } else {
    destroy_derived(db, bank, erasure);
  }
  db.run("UPDATE store SET erased_bytes = erased_bytes + ?", bytes);
  db.run("UPDATE banks SET erased_at = ? WHERE id = ?", erasure.seq, bank);
  db.run("INSERT INTO purges VALUES (?, ?)", bank, erasure.seq);
}

bool finish_destroying(connection& db) {
  while (const auto bank = db.number("SELECT bank FROM purges WHERE seq = ?", unfinished_bank)) {
    const auto last = db.number("SELECT seq FROM banks WHERE id = ?", *bank).value();
    for (seq_t seq = 1; seq < last;) {
      if (!empty_log(db)) {
        return false;
      }
      write_transaction step(db);
      std::uint64_t bytes = 0;
      // A record counts for at least the page that it dirties.
      for (std::uint64_t dirtied = 0; seq < last && dirtied < bytes_in_a_step; ++seq) {
        if (db.number("SELECT 1 FROM records WHERE bank = ? AND seq = ? AND payload != "
                      "zeroblob(length(payload))",
                      *bank, seq)) {
          const auto size = destroy_record(db, *bank, seq);
          bytes += size;
          dirtied += size + page_bytes;
        }
      }
      db.run("UPDATE store SET erased_bytes = erased_bytes + ?", bytes);
      step.commit();
    }
    while (const auto blob = db.number("SELECT blob FROM derived WHERE bank = ?", *bank)) {
      if (!empty_log(db)) {
        return false;
      }
      write_transaction step(db);
      free_blob(db, *blob);
      db.run("DELETE FROM derived WHERE bank = ? AND blob = ?", *bank, *blob);
      step.commit();
    }
    db.run("DELETE FROM purges WHERE bank = ? AND seq = ?", *bank, unfinished_bank);
  }
  return true;
}

void reclaim_space(connection& db) {
  write_transaction copying(db);
  copy_table(db, "records",
             "position, bank, seq, header, hash, iif(payload = zeroblob(length(payload)), x'', "
             "payload) FROM old ORDER BY position");
  copy_table(db, "blobs", "* FROM old WHERE id NOT IN (SELECT id FROM free_blobs) ORDER BY id");
  db.script("DELETE FROM free_blobs; UPDATE store SET erased_bytes = 0");
  copying.commit();
}

bool empty_log(connection& db) { return db.number("PRAGMA wal_checkpoint(TRUNCATE)") == 0; }

} // namespace memactor::detail
