// Files to import: text in any of its syntaxes and encodings, and other products' databases.

#include "frontends/support.hpp"
#include "frontends/transfer/item_source.hpp"
#include "tests/soak/fuzz/targets.hpp"

#include <sqlite3.h>

#include <set>

namespace memactor::fuzz {
namespace {

bool imports(const std::string& path) {
  try {
    const auto source = frontend::open_source(path, {.max_row_bytes = 2000});
    source->read([&](const frontend::file_item& item, std::uint64_t bytes_read) {
      require(bytes_read <= source->size(), "no more is read than the file holds");
      require(!item.place.empty(), "an item has a place for its errors to name");
    });
    return true;
  } catch (const frontend::failure& refused) {
    require(refused.problem().message.starts_with(path), "a refusal names the file");
    return false;
  }
}

std::string sql_quoted(const char* form, const std::string& text) {
  const std::unique_ptr<char, void (*)(void*)> made(sqlite3_mprintf(form, text.c_str()),
                                                    sqlite3_free);
  return made.get();
}

std::string sql_value(const boost::json::value& cell) {
  return cell.is_string()       ? sql_quoted("%Q", cell.get_string().c_str())
         : cell.is_structured() ? sql_quoted("%Q", write_json(cell))
                                : write_json(cell);
}

std::string sql_table(const std::string& name, const boost::json::array& rows) {
  std::set<std::string> columns;
  for (const auto& row : rows) {
    if (const auto* cells = row.if_object()) {
      for (const auto& cell : *cells) {
        columns.insert(cell.key());
      }
    }
  }
  const auto table = sql_quoted("\"%w\"", name);
  auto sql = fmt::format("CREATE TABLE {} (unused", table);
  for (const auto& column : columns) {
    sql += sql_quoted(", \"%w\"", column);
  }
  for (const auto& row : rows) {
    sql += fmt::format("); INSERT INTO {} VALUES (NULL", table);
    for (const auto& column : columns) {
      sql += ", " + sql_value(frontend::member(row, column));
    }
  }
  return sql + ");";
}

} // namespace

bool text_files(std::string_view input) { return imports(scratch_file("items", input)); }

/// The input is JSON that gives each table's rows, since SQLite's own format is not ours to test.
bool databases(std::string_view input) {
  const auto tables = parse_json(input);
  if (!tables || !tables->is_object()) {
    return false;
  }
  std::string sql = "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;";
  for (const auto& each : tables->get_object()) {
    sql += each.value().is_array() ? sql_table(each.key(), each.value().get_array()) : "";
  }
  const auto path = scratch_file("foreign.db", "");
  sqlite3* database = nullptr;
  const bool made = sqlite3_open(path.c_str(), &database) == SQLITE_OK &&
                    sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK;
  sqlite3_close(database);
  return made && imports(path);
}

} // namespace memactor::fuzz
