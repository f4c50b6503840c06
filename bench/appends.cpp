// Durable appends, beside plain SQLite with the same durability on the same disk.

#include "bench/bench.hpp"

#include <sqlite3.h>

#include <span>

namespace memactor::bench {
namespace {

constexpr std::size_t crowd = 64;

double plain_sqlite(std::span<const std::string> rows, std::size_t rows_per_commit) {
  sqlite3* db = nullptr;
  sqlite3_stmt* insert = nullptr;
  const auto check = [&](int status) {
    if (status != SQLITE_OK && status != SQLITE_DONE) {
      throw std::runtime_error(sqlite3_errmsg(db));
    }
  };
  const auto run = [&](const char* sql) {
    check(sqlite3_exec(db, sql, nullptr, nullptr, nullptr));
  };
  check(sqlite3_open(fresh_path().c_str(), &db));
  run("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows(id INTEGER PRIMARY "
      "KEY, text)");
  check(sqlite3_prepare_v2(db, "INSERT INTO rows(text) VALUES (?)", -1, &insert, nullptr));
  const auto seconds = seconds_for([&] {
    for (std::size_t first = 0; first < rows.size(); first += rows_per_commit) {
      run("BEGIN IMMEDIATE");
      for (const auto& row : rows.subspan(first, std::min(rows_per_commit, rows.size() - first))) {
        sqlite3_bind_text(insert, 1, row.data(), static_cast<int>(row.size()), SQLITE_STATIC);
        check(sqlite3_step(insert));
        sqlite3_reset(insert);
      }
      run("COMMIT");
    }
  });
  require(sqlite3_total_changes(db) == std::ssize(rows), "SQLite holds every row");
  sqlite3_finalize(insert);
  sqlite3_close(db);
  return static_cast<double>(rows.size()) / seconds;
}

/// Each agent is a thread with a grant of its own, and waits for each receipt.
double agents(std::span<const std::string> rows, std::size_t count) {
  const auto memory = unwrap(runtime::open({.store = fresh_path()}));
  for (std::size_t agent = 0; agent < count; ++agent) {
    unwrap(memory.grant(
        {.bank = "team", .grantee = std::to_string(agent), .role = agent_role::write}));
  }
  const auto seconds = seconds_for([&] {
    on_threads(count, [&](std::size_t agent) {
      for (auto row = agent; row < rows.size(); row += count) {
        unwrap(memory.append({"team", {{rows[row]}}, {.agent = std::to_string(agent)}}));
      }
    });
    // This waits for the index to hold everything.
    require(!unwrap(memory.recall({.bank = "team", .query = rows.back()})).hits.empty(),
            "the last item is found");
  });
  require(unwrap(memory.status({.bank = "team"})).items == rows.size(),
          "the bank holds every item");
  return static_cast<double>(rows.size()) / seconds;
}

} // namespace

boost::json::value measure_appends(const boost::json::value& job) {
  const auto rows = strings_in(job.at("texts"));
  const auto few = std::span(rows).first(rows.size() / 10);
  return {{"sqlite_one", plain_sqlite(few, 1)},
          {"one_agent", agents(few, 1)},
          {"sqlite_batched", plain_sqlite(rows, crowd)},
          {"crowd", agents(rows, crowd)}};
}

} // namespace memactor::bench
