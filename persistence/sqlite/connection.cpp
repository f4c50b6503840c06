#include "persistence/sqlite/connection.hpp"

#include "core/base/failure.hpp"

#include <sqlite3.h>

#include "core/base/pacing.hpp"
#include <memory>

namespace memactor::detail {

rows::~rows() {
  if (statement_ != nullptr) {
    sqlite3_reset(statement_);
    sqlite3_clear_bindings(statement_);
  }
}

void rows::bind(int index, std::int64_t number) {
  owner_.check(sqlite3_bind_int64(statement_, index, number));
}

void rows::bind(int index, std::string_view bytes) {
  owner_.check(sqlite3_bind_blob64(statement_, index, bytes.empty() ? "" : bytes.data(),
                                   bytes.size(), SQLITE_STATIC));
}

bool rows::next() {
  const int status = sqlite3_step(statement_);
  owner_.check(status);
  return status == SQLITE_ROW;
}

std::uint64_t rows::number(int column) const {
  return static_cast<std::uint64_t>(sqlite3_column_int64(statement_, column));
}

std::string_view rows::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {start, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

digest rows::hash(int column) const { return digest_from(bytes(column)); }

connection::connection(const std::string& path, int flags) : path_(path) {
  try {
    check(sqlite3_open_v2(path.c_str(), &handle_, flags | SQLITE_OPEN_NOMUTEX, nullptr));
  } catch (...) {
    sqlite3_close(handle_);
    throw;
  }
}

connection::~connection() {
  for (const auto& [sql, statement] : statements_) {
    sqlite3_finalize(statement);
  }
  sqlite3_close(handle_);
}

void connection::script(const std::string& sql) {
  check(sqlite3_exec(handle_, sql.c_str(), nullptr, nullptr, nullptr));
}

std::string connection::paced_text(const char* sql) {
  constexpr int steps_between_pauses = 10'000;
  std::optional<error> stopped;
  const auto pause = [](void* reason) {
    try {
      pace_work();
      return 0;
    } catch (const failure& stop) {
      *static_cast<std::optional<error>*>(reason) = stop.problem();
      return 1;
    }
  };
  sqlite3_progress_handler(handle_, steps_between_pauses, pause, &stopped);
  auto text = attempt([&] {
    auto found = query(sql);
    return found.next() ? std::string(found.bytes(0)) : std::string();
  });
  sqlite3_progress_handler(handle_, 0, nullptr, nullptr);
  if (stopped) {
    throw failure(*stopped);
  }
  return unwrap(std::move(text));
}

std::uint64_t connection::last_row() const {
  return static_cast<std::uint64_t>(sqlite3_last_insert_rowid(handle_));
}
std::uint64_t connection::changed_rows() const {
  return static_cast<std::uint64_t>(sqlite3_changes64(handle_));
}
bool connection::in_transaction() const { return sqlite3_get_autocommit(handle_) == 0; }

void connection::wait_until(deadline until) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - deadline::clock::now());
  sqlite3_busy_timeout(handle_,
                       static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 3'600'000)));
}

void connection::checkpoint_on_close(bool on) {
  check(sqlite3_db_config(handle_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, on ? 0 : 1, nullptr));
}

std::size_t connection::overwrite(const char* table, const char* column, std::uint64_t row,
                                  std::string_view bytes) {
  sqlite3_blob* opened = nullptr;
  check(sqlite3_blob_open(handle_, "main", table, column, static_cast<sqlite3_int64>(row), 1,
                          &opened));
  const std::unique_ptr<sqlite3_blob, decltype(&sqlite3_blob_close)> blob(opened,
                                                                          sqlite3_blob_close);
  std::string padded(bytes);
  padded.resize(std::max(bytes.size(), static_cast<std::size_t>(sqlite3_blob_bytes(opened))));
  check(sqlite3_blob_write(opened, padded.data(), static_cast<int>(padded.size()), 0));
  return padded.size();
}

std::string connection::read_start(const char* table, const char* column, std::uint64_t row,
                                   std::size_t bytes) {
  sqlite3_blob* blob = nullptr;
  check(
      sqlite3_blob_open(handle_, "main", table, column, static_cast<sqlite3_int64>(row), 0, &blob));
  std::string start(std::min(bytes, static_cast<std::size_t>(sqlite3_blob_bytes(blob))), '\0');
  const int status = sqlite3_blob_read(blob, start.data(), static_cast<int>(start.size()), 0);
  sqlite3_blob_close(blob);
  check(status);
  return start;
}

void connection::copy_to(connection& other) {
  auto* copying = sqlite3_backup_init(other.handle_, "main", handle_, "main");
  // One step holds one read transaction, which is what makes the copy consistent.
  const int status = copying == nullptr ? SQLITE_ERROR : sqlite3_backup_step(copying, -1);
  sqlite3_backup_finish(copying);
  other.check(status);
}

void connection::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) {
    return;
  }
  const std::string cause =
      sqlite3_errcode(handle_) == status ? sqlite3_errmsg(handle_) : sqlite3_errstr(status);
  switch (status) {
  case SQLITE_NOTADB: invalid("'{}' is not a memactor store", path_);
  case SQLITE_ERROR:
  case SQLITE_CONSTRAINT:
  case SQLITE_CORRUPT: fail(error_code::corrupt, "the store '{}' is damaged: {}", path_, cause);
  case SQLITE_TOOBIG: fail(error_code::too_large, "the store cannot hold a record this large");
  case SQLITE_BUSY:
    fail(error_code::unavailable, "another process kept '{}' locked until the deadline", path_);
  default: fail(error_code::unavailable, "cannot use the store '{}': {}", path_, cause);
  }
}

sqlite3_stmt* connection::prepared(const char* sql) {
  auto& statement = statements_[sql];
  if (statement == nullptr) {
    check(sqlite3_prepare_v3(handle_, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  }
  return statement;
}

write_transaction::~write_transaction() {
  if (db_.in_transaction()) {
    // If even this fails, the next BEGIN reports it.
    static_cast<void>(attempt([&] { return db_.run("ROLLBACK"); }));
  }
}

} // namespace memactor::detail
