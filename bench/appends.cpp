// Durable appends, beside plain SQLite with the same durability on the same disk.

#include "bench/bench.hpp"

#include <sqlite3.h>

#include <random>
#include <span>

namespace memactor::bench {
namespace {

constexpr int rounds = 5;
constexpr int crowd = 64;

/// About 200 bytes of words, the common ones far more often than the rest.
std::vector<std::string> sentences(std::size_t count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(0, std::log(50'000));
  std::vector<std::string> all(count);
  for (auto& text : all) {
    while (text.size() < 200) {
      for (auto rank = 700 + static_cast<unsigned>(std::exp(exponent(random))) * 31; rank > 0;
           rank /= 26) {
        text += static_cast<char>('a' + rank % 26);
      }
      text += "en ";
    }
  }
  return all;
}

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
      for (const auto& row : rows.subspan(first, rows_per_commit)) {
        sqlite3_bind_text(insert, 1, row.data(), static_cast<int>(row.size()), SQLITE_STATIC);
        check(sqlite3_step(insert));
        sqlite3_reset(insert);
      }
      run("COMMIT");
    }
  });
  sqlite3_finalize(insert);
  sqlite3_close(db);
  return static_cast<double>(rows.size()) / seconds;
}

/// Each agent is a thread with a grant of its own, and waits for each receipt.
double agents(std::span<const std::string> rows, std::size_t count) {
  const auto memory = must(runtime::open({.store = fresh_path()}));
  for (std::size_t agent = 0; agent < count; ++agent) {
    must(memory.grant(
        {.bank = "team", .grantee = std::to_string(agent), .role = agent_role::write}));
  }
  const auto seconds = seconds_for([&] {
    std::vector<std::future<void>> running(count);
    for (std::size_t agent = 0; agent < count; ++agent) {
      running[agent] = std::async(std::launch::async, [&, agent] {
        for (auto row = agent; row < rows.size(); row += count) {
          must(memory.append({"team", {{rows[row]}}, {.agent = std::to_string(agent)}}));
        }
      });
    }
    for (auto& each : running) {
      each.get();
    }
    // This waits for the index to hold everything.
    must(memory.recall({.bank = "team", .query = rows.back()}));
  });
  return static_cast<double>(rows.size()) / seconds;
}

} // namespace

void appends() {
  const auto rows = sentences(crowd * 500);
  const auto few = std::span(rows).first(3000);
  const std::vector<std::pair<std::string, std::function<double()>>> contenders{
      {"plain SQLite, 1 row a commit", [&] { return plain_sqlite(few, 1); }},
      {"plain SQLite, 64 rows a commit", [&] { return plain_sqlite(rows, crowd); }},
      {"memactor, 1 agent", [&] { return agents(few, 1); }},
      {"memactor, 64 agents", [&] { return agents(rows, crowd); }}};
  // They take turns, so that a change in the disk's speed reaches all of them.
  std::vector<std::vector<double>> rates(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      rates[i].push_back(contenders[i].second());
    }
  }
  fmt::print("{:<32}{:>10}{:>10}{:>10}\n", "durable appends a second", "median", "least", "most");
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    fmt::print("{:<32}{:>10.0f}{:>10.0f}{:>10.0f}\n", contenders[i].first, median(rates[i]),
               std::ranges::min(rates[i]), std::ranges::max(rates[i]));
  }
  judge("64 agents, in times plain SQLite at 1 row a commit", median(rates[3]) / median(rates[0]),
        3);
}

} // namespace memactor::bench
