#include "persistence/sqlite/schema.hpp"

#include "core/base/failure.hpp"

namespace memactor::detail {
namespace {

/// "mema"
constexpr std::uint64_t application_id = 0x6D656D61;

// Only `records` and `blobs` hold callers' text. Their rows are appended and overwritten in place,
// and never deleted or grown. Only `reclaim_space` shortens them, by copying both tables whole.
constexpr std::array<const char*, 3> steps{R"(
  CREATE TABLE store(salt BLOB NOT NULL);
  INSERT INTO store VALUES (randomblob(16));
  CREATE TABLE banks(
    position INTEGER PRIMARY KEY, id INTEGER NOT NULL UNIQUE, lookup BLOB UNIQUE,
    name_blob INTEGER NOT NULL, genesis BLOB NOT NULL, seq INTEGER NOT NULL, hash BLOB NOT NULL,
    erased_at INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE records(
    position INTEGER PRIMARY KEY, bank INTEGER NOT NULL, seq INTEGER NOT NULL,
    header BLOB NOT NULL, hash BLOB NOT NULL, payload BLOB NOT NULL);
  CREATE UNIQUE INDEX records_by_seq ON records(bank, seq);
  CREATE TABLE blobs(id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE free_blobs(
    capacity INTEGER NOT NULL, id INTEGER NOT NULL, PRIMARY KEY (capacity, id)) WITHOUT ROWID;
  CREATE TABLE derived(
    bank INTEGER NOT NULL, kind INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
    blob INTEGER NOT NULL, size INTEGER NOT NULL, PRIMARY KEY (bank, kind, first)) WITHOUT ROWID;
  CREATE TABLE copies(
    bank INTEGER NOT NULL, seq INTEGER NOT NULL, from_bank INTEGER NOT NULL,
    from_seq INTEGER NOT NULL, due INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (bank, seq)) WITHOUT ROWID;
  CREATE INDEX copies_by_original ON copies(from_bank, from_seq);
  CREATE INDEX copies_due ON copies(due) WHERE due;
  CREATE TABLE claims(
    bank INTEGER NOT NULL, job INTEGER NOT NULL, holder INTEGER NOT NULL, ends INTEGER NOT NULL,
    PRIMARY KEY (bank, job)) WITHOUT ROWID;
  CREATE TABLE purges(bank INTEGER NOT NULL, seq INTEGER NOT NULL, PRIMARY KEY (bank, seq)) WITHOUT ROWID;
)",
                                           R"(
  CREATE TABLE tokens(
    hash BLOB PRIMARY KEY, grantee BLOB NOT NULL, label BLOB NOT NULL, created_at INTEGER NOT NULL);
)",
                                           R"(
ALTER TABLE store ADD erased_bytes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tokens ADD expires_at INTEGER NOT NULL DEFAULT 9223372036854775807;
ALTER TABLE tokens ADD requests_per_minute INTEGER NOT NULL DEFAULT 0;
CREATE INDEX authorities ON records(bank, seq) 
  WHERE substr(header, 2, 1) >= x'0E' AND substr(header, 2, 1) <= x'12';
ALTER TABLE copies RENAME TO single_copies;
CREATE TABLE copies(
  bank INTEGER NOT NULL, seq INTEGER NOT NULL, from_bank INTEGER NOT NULL, from_seq INTEGER NOT NULL,
  due INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (bank, seq, from_bank, from_seq)) WITHOUT ROWID;
INSERT INTO copies SELECT * FROM single_copies;
DROP TABLE single_copies;
CREATE INDEX copies_by_original ON copies(from_bank, from_seq);
CREATE INDEX copies_due ON copies(due) WHERE due;
)"};

} // namespace

std::span<const char* const> schema_steps() { return steps; }

std::uint64_t stored_format(connection& db, const std::string& path, std::uint64_t newest) {
  // One statement, so that a store which another process is making is seen before or after.
  auto found = db.query("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                        "FROM pragma_application_id, pragma_user_version");
  found.next();
  const auto format = found.number(1);
  const bool empty = found.number(0) == 0 && format == 0 && found.number(2) == 0;
  if (!empty && (found.number(0) != application_id || format == 0)) {
    invalid("'{}' is not a memactor store", path);
  }
  if (format > newest) {
    invalid("'{}' has store format {}, but this version of memactor reads formats up to {}; use a "
            "newer version",
            path, format, newest);
  }
  return format;
}

void upgrade_schema(connection& db, const std::string& path, std::span<const char* const> steps) {
  write_transaction changing(db);
  for (const auto* step : steps.subspan(stored_format(db, path, steps.size()))) {
    db.script(step);
  }
  db.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id,
                        steps.size()));
  changing.commit();
}

} // namespace memactor::detail
