#pragma once

#include "persistence/sqlite/connection.hpp"
#include "persistence/sqlite/write_lock.hpp"

#include <vector>

namespace memactor::detail {

/// A store's file and its connections: one that writes, and as many as are needed that read.
class database {
public:
  /// A connection, and whatever must be held or given back with it.
  class lease {
  public:
    lease(connection& db, std::unique_lock<std::timed_mutex> turn, std::shared_ptr<void> held)
        : db_(db), turn_(std::move(turn)), held_(std::move(held)) {}
    connection& operator*() const { return db_; }
    connection* operator->() const { return &db_; }
    const std::shared_ptr<void>& held() const { return held_; }

  private:
    connection& db_;
    std::unique_lock<std::timed_mutex> turn_;
    std::shared_ptr<void> held_;
  };

  database(const std::string& location, deadline until);

  lease read();
  /// Excludes every other writer, in this process and in others.
  lease write(deadline until);

  void close() {
    idle_readers_.clear();
    writer_.reset();
    lock_.reset();
  }

  const std::string& path() const { return path_; }
  bool in_memory() const { return path_ == ":memory:"; }

private:
  std::unique_ptr<connection> connect(deadline until) const;
  void open_file(deadline until);

  std::string path_;
  bool read_only_ = false;
  std::shared_ptr<write_lock> lock_;
  std::timed_mutex writer_mutex_;
  std::unique_ptr<connection> writer_;
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<connection>> idle_readers_;
};

} // namespace memactor::detail
