#pragma once

#include <boost/json/object.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

struct sqlite3;

namespace memactor::frontend {

/// Another program's SQLite database, as of one moment. It is never written to. Every member
/// throws `failure`.
class sqlite_input {
public:
  explicit sqlite_input(const std::string& path);

  const std::filesystem::path& path() const { return path_; }
  bool has_column(const std::string& table, const std::string& column) const;
  /// 0 if there is no such table.
  std::uint64_t count_rows(const std::string& table) const;
  /// Gives each row by its columns' names, less those that are null.
  void each_row(const std::string& query,
                const std::function<void(const boost::json::object&)>& take) const;

  /// Refuses if what was read may mix two moments.
  void check_undisturbed() const;

private:
  [[noreturn]] void refuse_with_reason() const;

  std::filesystem::path path_;
  std::shared_ptr<sqlite3> connection_;
  /// Set if it is read without locks.
  std::optional<std::filesystem::file_time_type> written_at_;
};

/// Empty if the column is null, or is one that this version of the table lacks.
std::string text_in(const boost::json::object& row, std::string_view column);
double number_in(const boost::json::object& row, std::string_view column);

} // namespace memactor::frontend
