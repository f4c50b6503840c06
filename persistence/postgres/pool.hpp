#pragma once

#include "persistence/postgres/connection.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <set>

namespace memactor::detail {

/// A bounded set of connections. While the database is away, one caller at a time tries to reach
/// it, and the others fail at once. Thread-safe.
class pg_pool {
public:
  /// How long a statement may take, unless it is given longer.
  static constexpr double patience_seconds = 10;

  pg_pool(std::string url, std::size_t max_connections)
      : url_(std::move(url)), max_connections_(max_connections) {}

  /// Lends a connection. A `pg_failure` comes only from `work`'s statements.
  void with_connection(const std::function<void(pg_connection&)>& work);

  /// Fails at once while an earlier write that it gave up on still waits for the standby.
  pg_rows write(const char* sql, const std::vector<pg_value>& values = {},
                double seconds = patience_seconds);
  /// Tries once more if the connection breaks.
  pg_rows read(const char* sql, const std::vector<pg_value>& values = {},
               double seconds = patience_seconds);

  /// Set while the database is away, or is keeping a statement waiting.
  std::optional<error> outage();
  void close();

private:
  std::unique_ptr<pg_connection> take(deadline began);
  void give_back(std::unique_ptr<pg_connection> db, deadline began, bool lost);
  void require_no_stalled_commit(double seconds);

  const std::string url_;
  const std::size_t max_connections_;
  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<std::unique_ptr<pg_connection>> idle_;
  /// When each connection that is lent, or being made, was asked for.
  std::multiset<deadline> busy_;
  /// The server processes of the writes that it gave up on.
  std::vector<std::uint64_t> abandoned_;
  std::optional<error> away_;
  deadline next_try_{};
};

} // namespace memactor::detail
