// The parts of `postgres_store` that write and read the log.

#include "persistence/postgres/postgres_store.hpp"

#include "persistence/postgres/schema.hpp"

#include <deque>
#include <thread>

namespace memactor::detail {
namespace {

using number_list = std::vector<std::uint64_t>;
using bytes_list = std::vector<std::string_view>;

constexpr std::size_t max_pg_connections = 12;
constexpr double slowest_bytes_per_second = 1U << 20U;
/// What a record's position has room for.
constexpr std::size_t max_commit_records = (1U << 23U) - 1;
constexpr std::chrono::milliseconds settling_patience(200);

#define SELECT_PG_BANKS "SELECT position, id, seq, hash, genesis, name FROM memactor.banks "

bank_row bank_from(const pg_rows& found) {
  return {found.number(0),
          {found.number(1), stored_seq(found.number(2)), found.hash(3)},
          found.hash(4),
          std::string(found.bytes(5))};
}

std::vector<stored_record> records_from(pg_rows found) {
  std::vector<stored_record> records;
  while (found.next()) {
    records.push_back({stored_seq(found.number(0)), std::string(found.bytes(1)),
                       std::string(found.bytes(2)), found.hash(3)});
  }
  return records;
}

append_outcome outcome_from(const pg_rows& found) {
  const auto status = static_cast<append_status>(found.number(1));
  return {.status = status,
          .problem = status == append_status::fenced
                         ? error{error_code::unavailable, "the bank has moved to another node"}
                         : error{},
          .erased_original = {found.number(2), stored_seq(found.number(3))}};
}

} // namespace

postgres_store::postgres_store(const std::string& url)
    : pool_(url, max_pg_connections), lease_pool_(url, 1) {
  pool_.with_connection([this](pg_connection& db) {
    salt_ = prepare_schema(db);
    place_ = db.place();
  });
}

void postgres_store::close() {
  pool_.close();
  lease_pool_.close();
}

std::vector<pg_value>
postgres_store::append_arguments(std::span<const append_batch* const> batches) const {
  number_list ids, nodes, old_seqs, new_seqs, record_batches, record_seqs, copy_batches, copy_seqs,
      from_banks, from_seqs, erase_batches, erase_seqs, wholes, target_ends, targets;
  bytes_list old_hashes, new_hashes, lookups, names, headers, hashes, payloads;
  std::deque<digest> kept_lookups;
  for (const auto* batch : batches) {
    const std::string_view salted = batch->salted_name;
    ids.push_back(batch->expected.bank);
    nodes.push_back(batch->node);
    old_seqs.push_back(batch->expected.seq);
    old_hashes.push_back(bytes_of(batch->expected.hash));
    new_seqs.push_back(batch->records.back().seq);
    new_hashes.push_back(bytes_of(batch->records.back().hash));
    lookups.push_back(
        salted.empty() ? ""
                       : bytes_of(kept_lookups.emplace_back(lookup_of(salted.substr(salt_bytes)))));
    names.push_back(salted);
    for (const auto& each : batch->records) {
      record_batches.push_back(ids.size());
      record_seqs.push_back(each.seq);
      headers.push_back(each.header);
      hashes.push_back(bytes_of(each.hash));
      payloads.push_back(is_blank_payload(each.payload) ? std::string_view() : each.payload);
    }
    for (const auto& [seq, original] : batch->copies) {
      copy_batches.push_back(ids.size());
      copy_seqs.push_back(seq);
      from_banks.push_back(original.bank);
      from_seqs.push_back(original.seq);
    }
    for (const auto& erasure : batch->erasures) {
      erase_batches.push_back(ids.size());
      erase_seqs.push_back(erasure.seq);
      wholes.push_back(erasure.type == record_type::erase_bank ? 1 : 0);
      targets.insert(targets.end(), erasure.refs.begin(), erasure.refs.end());
      if (erasure.keeps_copies()) {
        targets.push_back(0);
      }
      target_ends.push_back(targets.size());
    }
  }
  if (headers.size() > max_commit_records) {
    fail(error_code::too_large, "one commit holds at most {} records", max_commit_records);
  }
  return {ids,        nodes,        old_seqs,       old_hashes,  new_seqs,  new_hashes,
          lookups,    names,        record_batches, record_seqs, headers,   hashes,
          payloads,   copy_batches, copy_seqs,      from_banks,  from_seqs, erase_batches,
          erase_seqs, wholes,       target_ends,    targets};
}

// It outlasts an impatient caller's deadline, since hanging up would leave the outcome unknown for
// everyone in the commit.
std::vector<append_outcome> postgres_store::append(std::span<const append_batch* const> batches,
                                                   deadline until) {
  append_outcome failed;
  try {
    auto seconds = pg_pool::patience_seconds;
    for (const auto* batch : batches) {
      seconds += static_cast<double>(batch->bytes()) / slowest_bytes_per_second;
      seconds +=
          batch->erasures.empty()
              ? 0
              : std::max(0.0,
                         std::chrono::duration<double>(until - deadline::clock::now()).count());
    }
    std::vector<append_outcome> outcomes(batches.size());
    for (auto found = pool_.write("SELECT * FROM memactor.append($1, $2, $3, $4, $5, $6, $7, $8, "
                                  "$9, $10, $11, $12, $13, $14, "
                                  "$15, $16, $17, $18, $19, $20, $21, $22)",
                                  append_arguments(batches), seconds);
         found.next();) {
      outcomes.at(found.number(0) - 1) = outcome_from(found);
    }
    return outcomes;
  } catch (const pg_failure& cause) {
    constexpr std::array statuses{append_status::failed, append_status::conflict,
                                  append_status::unknown};
    failed = {statuses.at(static_cast<std::size_t>(cause.fate)), cause.problem()};
  } catch (const failure& cause) {
    failed = {append_status::failed, cause.problem()};
  }
  return outcomes_after(failed, batches, until);
}

void postgres_store::confirm(bank_id bank) {
  // A commit waits for the standby to have all that came before it.
  pool_.write("UPDATE memactor.banks SET epoch = epoch WHERE id = $1", {bank});
}

bank_head postgres_store::head(std::string_view name) {
  auto found =
      pool_.read("SELECT id, seq, hash FROM memactor.banks WHERE lookup = $1", {lookup_of(name)});
  return found.next() ? bank_head{found.number(0), stored_seq(found.number(1)), found.hash(2)}
                      : bank_head{};
}

std::optional<bank_row> postgres_store::bank(bank_id id) {
  auto found = pool_.read(SELECT_PG_BANKS "WHERE id = $1", {id});
  return found.next() ? std::optional(bank_from(found)) : std::nullopt;
}

std::vector<bank_row> postgres_store::banks(std::uint64_t position, std::size_t limit) {
  std::vector<bank_row> all;
  for (auto found = pool_.read(SELECT_PG_BANKS "WHERE position > $1 ORDER BY position LIMIT $2",
                               {position, limit});
       found.next();) {
    all.push_back(bank_from(found));
  }
  return all;
}

std::vector<stored_record> postgres_store::read(bank_id bank, seq_t first, seq_t last) {
  auto found = first == last
                   ? pool_.read("SELECT seq, header, payload, hash FROM memactor.records WHERE "
                                "bank = $1 AND seq = $2",
                                {bank, first})
                   : pool_.read("SELECT seq, header, payload, hash FROM (SELECT *, "
                                "sum(length(payload)) OVER (ORDER BY seq) - "
                                "length(payload) AS before FROM memactor.records WHERE bank = $1 "
                                "AND seq BETWEEN $2 AND $3 "
                                "ORDER BY seq LIMIT $4) AS t WHERE before < $5 ORDER BY seq",
                                {bank, first, last, max_read_records, max_read_bytes});
  return records_from(std::move(found));
}

std::vector<stored_record> postgres_store::read_authorities(bank_id bank, seq_t first, seq_t last) {
  // The last two tests are those of the index `authorities`, word for word.
  return records_from(
      pool_.read(R"(SELECT seq, header, payload, hash FROM memactor.records WHERE bank = $1
    AND seq BETWEEN $2 AND $3 AND substr(header, 2, 1) >= '\x0e' AND substr(header, 2, 1) <= '\x12'
    ORDER BY seq)",
                 {bank, first, last}));
}

std::vector<record_address> postgres_store::copies_of(bank_id bank, std::span<const seq_t> seqs) {
  std::vector<record_address> copies;
  for (auto found = pool_.read(
           "SELECT bank, seq FROM memactor.copies WHERE from_bank = $1 AND from_seq = ANY ($2)",
           {bank, number_list(seqs.begin(), seqs.end())});
       found.next();) {
    copies.push_back({found.number(0), stored_seq(found.number(1))});
  }
  return copies;
}

/// No record will ever appear before this position. Only a transaction that stays open for long, in
/// any database of the server, keeps it from covering all that was committed before the call.
std::uint64_t postgres_store::settled_position() {
  const auto until = deadline::clock::now() + settling_patience;
  for (std::optional<std::uint64_t> wanted;;
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    auto found =
        pool_.read("SELECT memactor.first_position(pg_snapshot_xmin(pg_current_snapshot())), "
                   "max(position) FROM memactor.records");
    found.next();
    wanted = wanted.value_or(found.number(1));
    if (found.number(0) > *wanted || deadline::clock::now() >= until) {
      return std::min(found.number(0), *wanted);
    }
  }
}

std::vector<stored_change> postgres_store::changes(const change_range& range) {
  std::vector<stored_change> all;
  auto found = pool_.read(range.order == list_order::oldest
                              ? "SELECT position, bank, header FROM memactor.records WHERE "
                                "position > $1 AND position <= $2 ORDER BY position LIMIT $3"
                              : "SELECT position, bank, header FROM memactor.records WHERE "
                                "position < $1 AND position <= $2 ORDER BY position DESC LIMIT $3",
                          {range.position, settled_position(), range.limit});
  while (found.next()) {
    all.push_back({found.number(0), found.number(1), std::string(found.bytes(2))});
  }
  return all;
}

std::uint64_t postgres_store::last_change() { return settled_position(); }

} // namespace memactor::detail
