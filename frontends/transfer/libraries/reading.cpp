#include "frontends/transfer/libraries/reading.hpp"

#include "frontends/support.hpp"

namespace memactor::frontend {

void database_reading::each_row(std::string_view table, std::string_view key,
                                const std::string& query,
                                const std::function<void(const boost::json::object&)>& take) {
  place = table;
  database.each_row(query, [&](const boost::json::object& row) {
    place = fmt::format("{}[{}]", table, text_in(row, key));
    take(row);
    place = table;
  });
}

void database_reading::leave_out(const std::string& table, const std::string& notice) {
  if (const auto rows = database.count_rows(table); rows > 0) {
    notices[notice] += rows;
  }
}

timestamp time_in(const boost::json::object& row, std::string_view column) {
  const auto text = text_in(row, column);
  const auto exact = parse_time(text);
  try {
    return exact ? *exact : read_time(text, [] { return date_order::unknown; });
  } catch (const failure& refused) {
    invalid("'{}': {}", column, refused.what());
  }
}

} // namespace memactor::frontend
