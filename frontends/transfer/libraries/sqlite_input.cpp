#include "frontends/transfer/libraries/sqlite_input.hpp"

#include "frontends/support.hpp"

#include <sqlite3.h>

#include <array>
#include <fstream>

namespace memactor::frontend {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

std::string uri_of(const fs::path& path) {
  std::string uri = "file:";
  for (const char c : path.string()) {
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", c) : std::string(1, c);
  }
  return uri;
}

/// A database in write-ahead mode that nothing has open. Even a reader would leave two files beside
/// it, or fail in a folder that it cannot write to.
bool is_closed_wal_database(const fs::path& path) {
  constexpr std::size_t write_version_at = 18;
  std::array<char, write_version_at + 1> header{};
  std::ifstream(path, std::ios::binary).read(header.data(), header.size());
  return header.back() == 2 && !fs::exists(path.string() + "-wal");
}

json::value column_value(sqlite3_stmt* row, int column) {
  switch (sqlite3_column_type(row, column)) {
  case SQLITE_INTEGER: return std::int64_t{sqlite3_column_int64(row, column)};
  case SQLITE_FLOAT: return sqlite3_column_double(row, column);
  default:
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(row, column));
    return json::string(text != nullptr ? text : "",
                        static_cast<std::size_t>(sqlite3_column_bytes(row, column)));
  }
}

} // namespace

sqlite_input::sqlite_input(const std::string& path) : path_(fs::canonical(path)) {
  constexpr int patience_ms = 10'000;
  if (is_closed_wal_database(path_)) {
    written_at_ = fs::last_write_time(path_);
  }
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2((uri_of(path_) + (written_at_ ? "?immutable=1" : "")).c_str(),
                                     &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  connection_.reset(opened, sqlite3_close);
  // The transaction stays open, so that checking and writing see the same rows.
  if (status != SQLITE_OK || sqlite3_busy_timeout(opened, patience_ms) != SQLITE_OK ||
      sqlite3_exec(opened, "PRAGMA trusted_schema = OFF; BEGIN; SELECT count(*) FROM sqlite_schema",
                   nullptr, nullptr, nullptr) != SQLITE_OK) {
    refuse_with_reason();
  }
}

bool sqlite_input::has_column(const std::string& table, const std::string& column) const {
  return sqlite3_table_column_metadata(connection_.get(), "main", table.c_str(),
                                       column.empty() ? nullptr : column.c_str(), nullptr, nullptr,
                                       nullptr, nullptr, nullptr) == SQLITE_OK;
}

std::uint64_t sqlite_input::count_rows(const std::string& table) const {
  std::uint64_t rows = 0;
  if (has_column(table, "")) {
    each_row("SELECT count(*) AS total FROM " + table,
             [&](const json::object& row) { rows = row.at("total").to_number<std::uint64_t>(); });
  }
  return rows;
}

void sqlite_input::each_row(const std::string& query,
                            const std::function<void(const json::object&)>& take) const {
  sqlite3_stmt* rows = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), query.c_str(), -1, &rows, nullptr) != SQLITE_OK) {
    refuse_with_reason();
  }
  const std::shared_ptr<sqlite3_stmt> finish(rows, sqlite3_finalize);
  for (int status = sqlite3_step(rows); status != SQLITE_DONE; status = sqlite3_step(rows)) {
    if (status != SQLITE_ROW) {
      refuse_with_reason();
    }
    json::object row;
    for (int column = 0; column < sqlite3_column_count(rows); ++column) {
      if (sqlite3_column_type(rows, column) != SQLITE_NULL) {
        row[sqlite3_column_name(rows, column)] = column_value(rows, column);
      }
    }
    take(row);
  }
}

void sqlite_input::check_undisturbed() const {
  if (written_at_ && fs::last_write_time(path_) != *written_at_) {
    throw failure({error_code::conflict, "the database changed while it was read; try again"});
  }
}

void sqlite_input::refuse_with_reason() const {
  const int code = sqlite3_errcode(connection_.get());
  const bool bad_file = code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR;
  throw failure({bad_file ? error_code::invalid_argument : error_code::unavailable,
                 fmt::format("cannot read the database: {}", sqlite3_errmsg(connection_.get()))});
}

std::string text_in(const json::object& row, std::string_view column) {
  const auto* found = row.if_contains(column);
  if (found == nullptr || found->is_null()) {
    return "";
  }
  return found->is_string() ? std::string(found->get_string()) : write_json(*found);
}

double number_in(const json::object& row, std::string_view column) {
  const auto* found = row.if_contains(column);
  if (found != nullptr && !found->is_number()) {
    invalid("'{}' must be a number", column);
  }
  return found != nullptr ? found->to_number<double>() : 0;
}

} // namespace memactor::frontend
