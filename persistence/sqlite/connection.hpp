#pragma once

#include "core/base/crypto.hpp"
#include "core/base/time.hpp"

#include <concepts>
#include <unordered_map>
#include <utility>

struct sqlite3;
struct sqlite3_stmt;

namespace memactor::detail {

class connection;

/// A running statement. Bound text must outlive it.
class rows {
public:
  rows(connection& owner, sqlite3_stmt* statement) : owner_(owner), statement_(statement) {}
  rows(rows&& other) noexcept
      : owner_(other.owner_), statement_(std::exchange(other.statement_, nullptr)) {}
  ~rows();

  void bind(int index, std::int64_t number);
  void bind(int index, std::string_view bytes);
  void bind(int index, const digest& hash) { bind(index, bytes_of(hash)); }
  template <std::unsigned_integral Number>
  void bind(int index, Number number) {
    bind(index, static_cast<std::int64_t>(number));
  }

  bool next();
  std::uint64_t number(int column) const;
  std::string_view bytes(int column) const;
  /// All zeros unless the column holds exactly one digest.
  digest hash(int column) const;

private:
  connection& owner_;
  sqlite3_stmt* statement_;
};

/// One SQLite connection, for one thread at a time. SQL is always a literal, whose address finds
/// its prepared statement again.
class connection {
public:
  connection(const std::string& path, int flags);
  connection(const connection&) = delete;
  connection& operator=(const connection&) = delete;
  ~connection();

  template <class... Args>
  rows query(const char* sql, const Args&... args) {
    rows running(*this, prepared(sql));
    [[maybe_unused]] int index = 0;
    (running.bind(++index, args), ...);
    return running;
  }

  /// Returns how many rows it changed.
  template <class... Args>
  std::uint64_t run(const char* sql, const Args&... args) {
    query(sql, args...).next();
    return changed_rows();
  }

  /// The first column of the first row, if there is one.
  template <class... Args>
  std::optional<std::uint64_t> number(const char* sql, const Args&... args) {
    auto found = query(sql, args...);
    return found.next() ? std::optional(found.number(0)) : std::nullopt;
  }

  void script(const std::string& sql);
  /// The first value that a long statement gives. It pauses and stops as `pace_work` says.
  std::string paced_text(const char* sql);
  std::uint64_t last_row() const;
  bool in_transaction() const;
  /// How long a statement waits for another connection's lock.
  void wait_until(deadline until);
  /// Off, a look at a foreign database leaves its log as it was.
  void checkpoint_on_close(bool on);

  /// Writes over the start of a blob, and zeros over its rest, without moving it. A row that is
  /// deleted or grows would leave copies of its neighbours behind as the tree rebalances. Gives
  /// the blob's size.
  std::size_t overwrite(const char* table, const char* column, std::uint64_t row,
                        std::string_view bytes = {});

  /// Up to so many of a blob's first bytes. A query would load all of it.
  std::string read_start(const char* table, const char* column, std::uint64_t row,
                         std::size_t bytes);

  void copy_to(connection& other);

  /// Fails with the connection's error unless `status` is a success.
  void check(int status) const;

private:
  sqlite3_stmt* prepared(const char* sql);
  std::uint64_t changed_rows() const;

  std::string path_;
  sqlite3* handle_ = nullptr;
  std::unordered_map<const char*, sqlite3_stmt*> statements_;
};

/// Rolls back unless it was committed.
class write_transaction {
public:
  /// A deferred transaction that upgrades fails at once under contention, so this one is immediate.
  explicit write_transaction(connection& db) : db_(db) { db_.run("BEGIN IMMEDIATE"); }
  write_transaction(const write_transaction&) = delete;
  write_transaction& operator=(const write_transaction&) = delete;
  ~write_transaction();

  void commit() { db_.run("COMMIT"); }

private:
  connection& db_;
};

} // namespace memactor::detail
