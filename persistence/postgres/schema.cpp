#include "persistence/postgres/schema.hpp"

#include <span>

namespace memactor::detail {
namespace {

constexpr double schema_seconds = 60;

// Step `n` takes a store from format `n` to format `n + 1`. A released step never changes.
//
// A record's `position` is its transaction's id, then its place in that transaction. A sequence
// would not do: its numbers become visible out of order, so a follower could skip one for good.
constexpr std::array<const char*, 2> pg_schema_steps{R"(
  CREATE TABLE memactor.store(format bigint NOT NULL, salt bytea NOT NULL, xid_offset bigint NOT NULL);
  INSERT INTO memactor.store VALUES (0, uuid_send(gen_random_uuid()), 0);
  CREATE TABLE memactor.banks(
    id bigint PRIMARY KEY, position bigint GENERATED ALWAYS AS IDENTITY UNIQUE, lookup bytea UNIQUE,
    name bytea NOT NULL, genesis bytea NOT NULL, seq bigint NOT NULL, hash bytea NOT NULL,
    erased_at bigint NOT NULL DEFAULT 0, owner bigint NOT NULL, epoch bigint NOT NULL)
    WITH (fillfactor = 50);
  CREATE TABLE memactor.records(
    bank bigint, seq bigint, position bigint NOT NULL UNIQUE, header bytea NOT NULL,
    hash bytea NOT NULL, payload bytea NOT NULL, PRIMARY KEY (bank, seq));
  CREATE TABLE memactor.derived(
    bank bigint, kind bigint, first bigint, last bigint NOT NULL, bytes bytea NOT NULL,
    PRIMARY KEY (bank, kind, first));
  CREATE TABLE memactor.copies(
    bank bigint, seq bigint, from_bank bigint NOT NULL, from_seq bigint NOT NULL,
    due boolean NOT NULL DEFAULT false, PRIMARY KEY (bank, seq));
  CREATE INDEX ON memactor.copies(from_bank, from_seq);
  CREATE INDEX ON memactor.copies(due) WHERE due;
  CREATE TABLE memactor.claims(
    bank bigint, job bigint, holder bigint NOT NULL, ends timestamptz NOT NULL, PRIMARY KEY (bank, job));
  CREATE TABLE memactor.purges(bank bigint, seq bigint, PRIMARY KEY (bank, seq));
  CREATE TABLE memactor.tokens(
    hash bytea PRIMARY KEY, grantee bytea NOT NULL, label bytea NOT NULL, created_at bigint NOT NULL);
  CREATE TABLE memactor.nodes(
    id bigint PRIMARY KEY, address bytea NOT NULL, protocol bigint NOT NULL,
    draining boolean NOT NULL, started_at bigint NOT NULL, lease_ends timestamptz NOT NULL);

  -- The planner's statistics would keep samples of users' text.
  ALTER TABLE memactor.records ALTER payload SET STATISTICS 0;
  ALTER TABLE memactor.derived ALTER bytes SET STATISTICS 0, ALTER bytes SET STORAGE EXTERNAL;
  ALTER TABLE memactor.banks ALTER name SET STATISTICS 0;

  CREATE FUNCTION memactor.first_position(xid xid8) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT (xid::text::bigint + xid_offset) << 23 FROM memactor.store $$;

  CREATE FUNCTION memactor.owner_of(bank_lookup bytea) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
  BEGIN
    RETURN (SELECT id FROM memactor.nodes WHERE lease_ends > now() AND NOT draining
            ORDER BY sha256(bank_lookup || address) DESC, id DESC LIMIT 1);
  END $$;

  CREATE FUNCTION memactor.erase(in_bank bigint, at_seq bigint, whole boolean, seqs bigint[])
  RETURNS void LANGUAGE plpgsql AS $$
  BEGIN
    IF whole THEN
      seqs := ARRAY(SELECT generate_series(1, at_seq - 1));
      UPDATE memactor.banks SET lookup = NULL, name = '' WHERE id = in_bank;
    END IF;
    UPDATE memactor.records SET payload = '' WHERE bank = in_bank AND seq = ANY (seqs);
    DELETE FROM memactor.copies WHERE bank = in_bank AND seq = ANY (seqs);
    UPDATE memactor.copies SET due = true WHERE from_bank = in_bank AND from_seq = ANY (seqs);
    DELETE FROM memactor.derived WHERE bank = in_bank
      AND (whole OR width_bucket(last, seqs) > width_bucket(first - 1, seqs));
    UPDATE memactor.banks SET erased_at = at_seq WHERE id = in_bank;
    INSERT INTO memactor.purges VALUES (in_bank, at_seq);
  END $$;

  -- The first arrays have an element for each batch. The others name their batch, from 1.
  -- A status is 0 for committed, 1 for a conflict and 2 for fenced.
  CREATE FUNCTION memactor.append(
    ids bigint[], nodes bigint[], old_seqs bigint[], old_hashes bytea[], new_seqs bigint[],
    new_hashes bytea[], lookups bytea[], names bytea[],
    record_batches bigint[], record_seqs bigint[], headers bytea[], hashes bytea[], payloads bytea[],
    copy_batches bigint[], copy_seqs bigint[], from_banks bigint[], from_seqs bigint[],
    erase_batches bigint[], erase_seqs bigint[], wholes bigint[], target_ends bigint[], targets bigint[])
  RETURNS TABLE (batch bigint, status bigint, erased_bank bigint, erased_seq bigint)
  LANGUAGE plpgsql AS $$
  DECLARE
    b record;
    c record;
    passed boolean[] := array_fill(false, ARRAY[cardinality(ids)]);
    start bigint := memactor.first_position(pg_current_xact_id());
  BEGIN
    FOR b IN SELECT * FROM unnest(ids, nodes, old_seqs, old_hashes, new_seqs, new_hashes, lookups, names)
        WITH ORDINALITY AS t(id, node, old_seq, old_hash, new_seq, new_hash, lookup, name, n) ORDER BY id, n LOOP
      batch := b.n;
      status := 0;
      erased_bank := 0;
      erased_seq := 0;
      IF b.n = ANY (copy_batches) THEN
        FOR c IN SELECT * FROM unnest(copy_batches, from_banks, from_seqs) AS t(n, bank, seq) WHERE n = b.n LOOP
          -- The lock makes an erasure of the original wait, and then find this copy.
          PERFORM FROM memactor.records WHERE bank = c.bank AND seq = c.seq AND length(payload) > 0 FOR SHARE;
          IF NOT FOUND THEN
            status := 1;
            erased_bank := c.bank;
            erased_seq := c.seq;
          END IF;
        END LOOP;
      END IF;
      IF b.node <> 0 THEN
        IF b.node IS DISTINCT FROM memactor.owner_of(
            CASE WHEN b.old_seq = 0 THEN b.lookup ELSE (SELECT lookup FROM memactor.banks WHERE id = b.id) END) THEN
          status := 2;
        END IF;
      END IF;
      IF status = 0 THEN
        IF b.old_seq = 0 THEN
          INSERT INTO memactor.banks(id, lookup, name, genesis, seq, hash, owner, epoch)
            VALUES (b.id, b.lookup, b.name, b.old_hash, b.new_seq, b.new_hash, b.node, (b.node <> 0)::int)
            ON CONFLICT DO NOTHING;
        ELSE
          UPDATE memactor.banks SET seq = b.new_seq, hash = b.new_hash,
            owner = coalesce(nullif(b.node, 0), owner), epoch = epoch + (b.node NOT IN (0, owner))::int
            WHERE id = b.id AND seq = b.old_seq AND hash = b.old_hash;
        END IF;
        passed[b.n] := FOUND;
        status := (NOT FOUND)::int;
      END IF;
      RETURN NEXT;
    END LOOP;
    INSERT INTO memactor.records SELECT ids[n], seq, start + place, header, hash, payload
      FROM unnest(record_batches, record_seqs, headers, hashes, payloads)
      WITH ORDINALITY AS t(n, seq, header, hash, payload, place) WHERE passed[n];
    IF cardinality(copy_batches) > 0 THEN
      INSERT INTO memactor.copies SELECT ids[n], seq, from_bank, from_seq
        FROM unnest(copy_batches, copy_seqs, from_banks, from_seqs) AS t(n, seq, from_bank, from_seq) WHERE passed[n];
    END IF;
    FOR i IN 1 .. cardinality(erase_batches) LOOP
      IF passed[erase_batches[i]] THEN
        PERFORM memactor.erase(ids[erase_batches[i]], erase_seqs[i], wholes[i] <> 0,
                               targets[coalesce(target_ends[i - 1], 0) + 1 : target_ends[i]]);
      END IF;
    END LOOP;
  END $$;
)",
                                                     R"(
CREATE INDEX authorities ON memactor.records(bank, seq) 
  WHERE substr(header, 2, 1) >= '\x0e' AND substr(header, 2, 1) <= '\x12';
ALTER TABLE memactor.tokens ADD expires_at bigint NOT NULL DEFAULT 9223372036854775807,
  ADD requests_per_minute bigint NOT NULL DEFAULT 0;
-- A table that is published for replication takes no update without one.
ALTER TABLE memactor.store ADD PRIMARY KEY (salt);
ALTER TABLE memactor.copies DROP CONSTRAINT copies_pkey, ADD PRIMARY KEY (bank, seq, from_bank, from_seq);

-- The erasure of a whole bank keeps its copies if its one target is 0.
CREATE OR REPLACE FUNCTION memactor.erase(in_bank bigint, at_seq bigint, whole boolean, seqs bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  keeps_copies boolean := whole AND seqs = '{0}';
BEGIN
  IF whole THEN
    seqs := ARRAY(SELECT generate_series(1, at_seq - 1));
    UPDATE memactor.banks SET lookup = NULL, name = '' WHERE id = in_bank;
  END IF;
  UPDATE memactor.records SET payload = '' WHERE bank = in_bank AND seq = ANY (seqs);
  DELETE FROM memactor.copies WHERE bank = in_bank AND seq = ANY (seqs);
  IF keeps_copies THEN
    DELETE FROM memactor.copies WHERE from_bank = in_bank AND NOT due;
  END IF;
  UPDATE memactor.copies SET due = true WHERE from_bank = in_bank AND from_seq = ANY (seqs);
  DELETE FROM memactor.derived WHERE bank = in_bank
    AND (whole OR width_bucket(last, seqs) > width_bucket(first - 1, seqs));
  UPDATE memactor.banks SET erased_at = at_seq WHERE id = in_bank;
  INSERT INTO memactor.purges VALUES (in_bank, at_seq);
END $$;
)"};

std::uint64_t stored_pg_format(pg_connection& db) {
  auto found = db.run("SELECT count(*), count(*) FILTER (WHERE relname IN ('store', 'banks', "
                      "'records')) FROM pg_class "
                      "JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = 'memactor'",
                      {}, after_seconds(schema_seconds));
  found.next();
  if (found.number(0) == 0) {
    return 0;
  }
  if (found.number(1) != 3) {
    invalid("the schema 'memactor' in {} is not a memactor store", db.place());
  }
  auto stored = db.run("SELECT format FROM memactor.store", {}, after_seconds(schema_seconds));
  if (!stored.next()) {
    fail(error_code::corrupt, "the store in {} has lost its salt", db.place());
  }
  if (stored.number(0) > pg_schema_steps.size()) {
    invalid("{} has store format {}, but this version of memactor reads formats up to {}; use a "
            "newer version",
            db.place(), stored.number(0), pg_schema_steps.size());
  }
  return stored.number(0);
}

/// A node that went on running would take the new format's records for damage.
void require_no_older_nodes(pg_connection& db, std::uint64_t format) {
  auto live = db.run(
      "SELECT 1 FROM memactor.nodes, memactor.store WHERE lease_ends > now() AND format = $1",
      {format}, after_seconds(schema_seconds));
  if (live.next()) {
    fail(error_code::unavailable,
         "{} has store format {}, and nodes of an older version still run on it. To upgrade: stop "
         "all of them, back the database up, and then start the nodes of this version, the first "
         "of which upgrades the store",
         db.place(), format);
  }
}

void upgrade_pg_schema(pg_connection& db, std::uint64_t from) {
  if (from != 0) {
    require_no_older_nodes(db, from);
  }
  // Of several processes that start at once, all but the first fail here, and find the work done.
  // Behind a pooler, the session has no settings of memactor's.
  std::string script =
      "SET transaction_isolation = 'read committed'; SET LOCAL lock_timeout = '5s';"
      "SELECT pg_advisory_xact_lock(1835363681);";
  script += from == 0
                ? "DO $$ BEGIN IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'memactor') "
                  "THEN CREATE SCHEMA memactor; END IF; END $$;"
                : fmt::format("SELECT 1 / count(*) FROM memactor.store WHERE format = {};", from);
  for (const auto* step : std::span(pg_schema_steps).subspan(from)) {
    script += step;
  }
  script += fmt::format("UPDATE memactor.store SET format = {}", pg_schema_steps.size());
  try {
    db.script(script, after_seconds(schema_seconds));
  } catch (const pg_failure& cause) {
    if (cause.fate == pg_failure::kind::unknown || stored_pg_format(db) != pg_schema_steps.size()) {
      throw;
    }
  }
}

} // namespace

std::string prepare_schema(pg_connection& db) {
  if (const auto format = stored_pg_format(db); format < pg_schema_steps.size()) {
    upgrade_pg_schema(db, format);
  }
  // After a dump is restored into another server, transaction ids start again from lower down.
  db.run("UPDATE memactor.store SET xid_offset = xid_offset + 1 + ((newest - next) >> 23) FROM "
         "(SELECT "
         "max(position), memactor.first_position(pg_snapshot_xmax(pg_current_snapshot())) FROM "
         "memactor.records) "
         "AS t(newest, next) WHERE newest >= next",
         {}, after_seconds(schema_seconds));
  auto found = db.run("SELECT salt FROM memactor.store", {}, after_seconds(schema_seconds));
  found.next();
  return std::string(found.bytes(0));
}

std::uint64_t newest_pg_format() { return pg_schema_steps.size(); }

} // namespace memactor::detail
