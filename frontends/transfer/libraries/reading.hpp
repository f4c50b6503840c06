#pragma once

#include "frontends/transfer/item_source.hpp"
#include "frontends/transfer/libraries/sqlite_input.hpp"

namespace memactor::frontend {

/// One pass over a database.
struct database_reading {
  const sqlite_input& database;
  /// Takes the item of the row at `place`, with its bank if the database names one.
  std::function<void(imported_item, std::optional<std::string> bank)> give;
  /// The row in hand, which an error will name.
  std::string place{};
  notice_counts notices{};

  /// Visits the rows of `table` that `query` selects, by the `key` column's value.
  void each_row(std::string_view table, std::string_view key, const std::string& query,
                const std::function<void(const boost::json::object&)>& take);
  /// Counts the rows of a table that has no counterpart here.
  void leave_out(const std::string& table, const std::string& notice);
};

void read_pyagent_database(database_reading& reading);
void read_openlcm_database(database_reading& reading);
void read_notmemory_database(database_reading& reading);

/// From a column of Unix seconds or of text in ISO 8601.
timestamp time_in(const boost::json::object& row, std::string_view column);

} // namespace memactor::frontend
