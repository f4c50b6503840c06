// Durable appends, beside plain SQLite with the same durability on the same disk.

#include "bench/bench.hpp"

#include <sqlite3.h>

#include <latch>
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

/// Each caller sends its next row from the completion of its last.
void append_asynchronously(const runtime& memory, std::span<const std::string> rows,
                           std::size_t count) {
  std::latch finished(static_cast<std::ptrdiff_t>(count));
  std::function<void(std::size_t)> send = [&](std::size_t row) {
    if (row >= rows.size()) {
      finished.count_down();
      return;
    }
    memory.append({"team", {{rows[row]}}, {.agent = std::to_string(row % count)}},
                  [&send, &rows, next = row + count](const result<append_reply>& reply) {
                    send(reply ? next : rows.size());
                  });
  };
  for (std::size_t caller = 0; caller < count; ++caller) {
    send(caller);
  }
  finished.wait();
}

/// Each is a thread.
void append_blocking(const runtime& memory, std::span<const std::string> rows, std::size_t count) {
  on_threads(count, [&](std::size_t agent) {
    for (auto row = agent; row < rows.size(); row += count) {
      unwrap(memory.append({"team", {{rows[row]}}, {.agent = std::to_string(agent)}}));
    }
  });
}

/// Each agent has a grant of its own, and waits for each receipt.
double agents(std::span<const std::string> rows, std::size_t count,
              decltype(append_blocking) append_all = append_blocking) {
  const auto memory = unwrap(runtime::open({.store = fresh_path()}));
  for (std::size_t agent = 0; agent < count; ++agent) {
    unwrap(memory.grant(
        {.bank = "team", .grantee = std::to_string(agent), .role = agent_role::write}));
  }
  const auto seconds = seconds_for([&] {
    append_all(memory, rows, count);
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
          {"crowd", agents(rows, crowd)},
          {"asynchronous", agents(rows, crowd, append_asynchronously)}};
}

boost::json::value measure_sync(const boost::json::value& job) {
  const auto& turns = job.at("turns").as_array();
  const auto mean_turn = [&](std::uint64_t budget) {
    const auto memory = unwrap(runtime::open({.store = fresh_path()}));
    sync_request request{.bank = "team", .budget = budget};
    request.mode = sync_mode::append;
    request.filter.session = "chat";
    const auto seconds = seconds_for([&] {
      for (const auto& turn : turns) {
        request.given.messages = turn.as_array();
        require(unwrap(memory.sync(request)).ids.size() == turn.as_array().size(),
                "every message is stored");
      }
    });
    return seconds / static_cast<double>(turns.size());
  };
  std::vector<std::string> rows;
  std::ranges::transform(turns, std::back_inserter(rows),
                         [](const auto& turn) { return write_json(turn); });
  const auto budget = job.at("budget").to_number<std::uint64_t>();
  return {{"commit", 1 / plain_sqlite(rows, 1)},
          {"sync", mean_turn(budget)},
          {"sync_large", mean_turn(10 * budget)}};
}

} // namespace memactor::bench
