#include "persistence/sqlite/sqlite_store.hpp"

#include "persistence/sqlite/erasure.hpp"

namespace memactor::detail {
namespace {

seq_t seq_in(const rows& found, int column) { return stored_seq(found.number(column)); }

#define SELECT_BANKS                                                                               \
  "SELECT position, banks.id, seq, hash, genesis, iif(lookup IS NULL, NULL, bytes) FROM banks "    \
  "LEFT JOIN blobs ON blobs.id = name_blob "

bank_row row_from(const rows& found) {
  return {found.number(0),
          {found.number(1), seq_in(found, 2), found.hash(3)},
          found.hash(4),
          std::string(found.bytes(5))};
}

stored_record record_from(const rows& found) {
  return {seq_in(found, 0), std::string(found.bytes(1)), std::string(found.bytes(2)),
          found.hash(3)};
}

/// It erases or only revokes, which is how an owner stops a disk from filling.
bool may_use_reserve(const append_batch* batch) {
  const auto revokes = [](const stored_record& each) {
    byte_reader in(each.header);
    return read_header(in).type == record_type::revoke;
  };
  return !batch->erasures.empty() || std::ranges::all_of(batch->records, revokes);
}

bool is_erased(connection& db, const record_address& address) {
  auto found =
      db.query("SELECT payload FROM records WHERE bank = ? AND seq = ?", address.bank, address.seq);
  return !found.next() || is_blank_payload(found.bytes(0));
}

} // namespace

sqlite_store::sqlite_store(const std::string& location, deadline until)
    : database_(location, until) {
  const auto db = database_.read();
  auto found = db->query("SELECT salt FROM store");
  if (!found.next()) {
    fail(error_code::corrupt, "the store '{}' is damaged: it has lost its salt", location);
  }
  salt_ = found.bytes(0);
}

std::vector<append_outcome> sqlite_store::append(std::span<const append_batch* const> batches,
                                                 deadline until) {
  auto fate = append_status::failed;
  try {
    const auto db = database_.write(until);

    std::uint64_t bytes = 0;
    for (const auto* batch : batches) {
      bytes += batch->bytes();
    }
    const bool is_full = !reserve_.allows(bytes);
    if (std::ranges::any_of(batches, may_use_reserve)) {
      reserve_.release_if_short();
    }
    write_transaction writing(*db);
    std::vector<append_outcome> outcomes;
    for (const auto* batch : batches) {
      if (is_full && !may_use_reserve(batch)) {
        outcomes.push_back({append_status::failed,
                            {error_code::unavailable,
                             "the store's disk is full; what is left is kept for erasing"}});
        continue;
      }
      outcomes.push_back(append_one(*db, *batch));
      if (outcomes.back().status == append_status::conflict) {
        outcomes.back().write_lease = db.held();
      }
    }
    fate = append_status::unknown;
    writing.commit();
    return outcomes;
  } catch (const failure& cause) {
    return outcomes_after({fate, cause.problem()}, batches, until);
  }
}

void sqlite_store::keep_reserve(std::uint64_t bytes) {
  if (!database_.in_memory()) {
    reserve_.keep(bytes);
    reserve_.restore();
  }
}

append_outcome sqlite_store::append_one(connection& db, const append_batch& batch) const {
  const auto bank = batch.expected.bank;
  for (const auto& [seq, original] : batch.copies) {
    if (is_erased(db, original)) {
      return {.status = append_status::conflict, .erased_original = original};
    }
  }
  if (!advance_head(db, batch)) {
    return {append_status::conflict};
  }
  for (const auto& each : batch.records) {
    db.run("INSERT INTO records(bank, seq, header, hash, payload) VALUES (?, ?, ?, ?, ?)", bank,
           each.seq, each.header, each.hash,
           is_blank_payload(each.payload) ? std::string_view() : each.payload);
  }
  for (const auto& [seq, original] : batch.copies) {
    db.run("INSERT OR IGNORE INTO copies VALUES (?, ?, ?, ?, 0)", bank, seq, original.bank,
           original.seq);
  }
  for (const auto& erasure : batch.erasures) {
    const bool is_whole_bank = erasure.type == record_type::erase_bank;
    destroy(db, bank, erasure, is_whole_bank && !database_.in_memory() && reserve_.is_tight());
  }
  return {append_status::committed};
}

bool sqlite_store::advance_head(connection& db, const append_batch& batch) const {
  const auto& [bank, seq, hash] = batch.expected;
  const auto& last = batch.records.back();
  if (seq > 0) {
    return db.run("UPDATE banks SET seq = ?, hash = ? WHERE id = ? AND seq = ? AND hash = ?",
                  last.seq, last.hash, bank, seq, hash) == 1;
  }
  const auto lookup = lookup_of(std::string_view(batch.salted_name).substr(salt_bytes));
  if (db.number("SELECT 1 FROM banks WHERE lookup = ? OR id = ?", lookup, bank)) {
    return false;
  }
  db.run("INSERT INTO blobs(bytes) VALUES (?)", batch.salted_name);
  db.run("INSERT INTO banks(id, lookup, name_blob, genesis, seq, hash) VALUES (?, ?, ?, ?, ?, ?)",
         bank, lookup, db.last_row(), hash, last.seq, last.hash);
  return true;
}

bank_head sqlite_store::head(std::string_view name) {
  const auto lookup = lookup_of(name);
  const auto db = database_.read();
  auto found = db->query("SELECT id, seq, hash FROM banks WHERE lookup = ?", lookup);
  return found.next() ? bank_head{found.number(0), seq_in(found, 1), found.hash(2)} : bank_head{};
}

std::optional<bank_row> sqlite_store::bank(bank_id id) {
  const auto db = database_.read();
  auto found = db->query(SELECT_BANKS "WHERE banks.id = ?", id);
  return found.next() ? std::optional(row_from(found)) : std::nullopt;
}

std::vector<bank_row> sqlite_store::banks(std::uint64_t position, std::size_t limit) {
  const auto db = database_.read();
  std::vector<bank_row> all;
  for (auto found =
           db->query(SELECT_BANKS "WHERE position > ? ORDER BY position LIMIT ?", position, limit);
       found.next();) {
    all.push_back(row_from(found));
  }
  return all;
}

std::vector<stored_record> sqlite_store::read(bank_id bank, seq_t first, seq_t last) {
  const auto db = database_.read();
  auto found = db->query("SELECT seq, header, payload, hash FROM records WHERE bank = ? AND seq "
                         "BETWEEN ? AND ? ORDER BY seq",
                         bank, first, last);
  std::vector<stored_record> records;
  for (std::size_t bytes = 0;
       bytes < max_read_bytes && records.size() < max_read_records && found.next();) {
    records.push_back(record_from(found));
    bytes += records.back().header.size() + records.back().payload.size();
  }
  return records;
}

std::vector<stored_record> sqlite_store::read_authorities(bank_id bank, seq_t first, seq_t last) {
  const auto db = database_.read();
  // The last two tests are those of the index `authorities`, word for word.
  auto found = db->query("SELECT seq, header, payload, hash FROM records WHERE bank = ? AND seq "
                         "BETWEEN ? AND ? AND substr(header, 2, 1) >= x'0E' AND substr(header, 2, "
                         "1) <= x'12' ORDER BY seq",
                         bank, first, last);
  std::vector<stored_record> records;
  while (found.next()) {
    records.push_back(record_from(found));
  }
  return records;
}

std::vector<record_address> sqlite_store::copies_of(bank_id bank, std::span<const seq_t> seqs) {
  std::vector<record_address> copies;
  if (seqs.empty()) {
    return copies;
  }
  const auto db = database_.read();
  for (auto found = db->query("SELECT from_seq, bank, seq FROM copies WHERE from_bank = ? AND "
                              "from_seq BETWEEN ? AND ?",
                              bank, seqs.front(), seqs.back());
       found.next();) {
    if (std::ranges::binary_search(seqs, seq_in(found, 0))) {
      copies.push_back({found.number(1), seq_in(found, 2)});
    }
  }
  return copies;
}

std::vector<stored_change> sqlite_store::changes(const change_range& range) {
  const auto db = database_.read();
  std::vector<stored_change> all;
  auto found = db->query(range.order == list_order::oldest
                             ? "SELECT position, bank, header FROM records WHERE position > ? "
                               "ORDER BY position LIMIT ?"
                             : "SELECT position, bank, header FROM records WHERE position < ? "
                               "ORDER BY position DESC LIMIT ?",
                         range.position, range.limit);
  while (found.next()) {
    all.push_back({found.number(0), found.number(1), std::string(found.bytes(2))});
  }
  return all;
}

std::uint64_t sqlite_store::last_change() {
  return database_.read()->number("SELECT max(position) FROM records").value_or(0);
}

bool sqlite_store::claim(const record_address& job, std::uint64_t holder, double seconds,
                         deadline until) {
  const auto now = to_micros(system_now());
  return database_.write(until)->run("INSERT INTO claims VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO "
                                     "UPDATE SET holder = ?3, ends = ?4 "
                                     "WHERE holder = ?3 OR ends <= ?5",
                                     job.bank, job.seq, holder,
                                     now + static_cast<std::int64_t>(std::min(seconds, 1e7) * 1e6),
                                     now) == 1;
}

void sqlite_store::save_token(const stored_token& token, deadline until) {
  database_.write(until)->run("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)", token.hash,
                              token.grantee, token.label, to_micros(token.created_at),
                              to_micros(token.expires_at), token.requests_per_minute);
}

void sqlite_store::drop_token(const digest& hash, deadline until) {
  const auto db = database_.write(until);
  reserve_.release_if_short();
  db->run("DELETE FROM tokens WHERE hash = ?", hash);
}

std::vector<stored_token> sqlite_store::tokens(const std::optional<digest>& hash) {
  const auto db = database_.read();
  auto found = hash ? db->query("SELECT * FROM tokens WHERE hash = ?", *hash)
                    : db->query("SELECT * FROM tokens ORDER BY rowid");
  std::vector<stored_token> all;
  while (found.next()) {
    all.push_back({found.hash(0), std::string(found.bytes(1)), std::string(found.bytes(2)),
                   from_micros(static_cast<std::int64_t>(found.number(3))),
                   from_micros(static_cast<std::int64_t>(found.number(4))), found.number(5)});
  }
  return all;
}

purge_backlog sqlite_store::backlog() {
  const auto db = database_.read();
  purge_backlog owed;
  for (auto found = db->query("SELECT 0, bank, seq FROM purges WHERE seq > 0 UNION ALL SELECT 1, "
                              "bank, seq FROM copies WHERE due");
       found.next();) {
    (found.number(0) == 0 ? owed.erasures : owed.copies)
        .push_back({found.number(1), seq_in(found, 2)});
  }
  return owed;
}

} // namespace memactor::detail
