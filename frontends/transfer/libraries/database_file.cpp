#include "frontends/transfer/libraries/database_file.hpp"

#include "frontends/support.hpp"
#include "frontends/transfer/libraries/reading.hpp"

#include <fstream>

namespace memactor::frontend {
namespace {

using database_reader = void (*)(database_reading&);

database_reader reader_for(const sqlite_input& database) {
  if (database.has_column("context_items", "data")) {
    return read_pyagent_database;
  }
  if (database.has_column("memory_entries", "is_tombstoned")) {
    return read_notmemory_database;
  }
  if (database.has_column("messages", "store_id") ||
      database.has_column("lcm_facts", "related_keys") ||
      database.has_column("summary_nodes", "source_ids")) {
    return read_openlcm_database;
  }
  invalid("this SQLite database is not one of pyagent-context, OpenLCM or notmemory; "
          "to read a memactor store, export from it");
}

class database_file final : public item_source {
public:
  explicit database_file(const std::string& path)
      : item_source(path), database_(path), reader_(reader_for(database_)),
        size_(std::filesystem::file_size(path)) {}

  std::uint64_t size() const override { return size_; }
  /// It may hold several banks, or refer to large files.
  bool fits(std::uint64_t) const override { return false; }

  notice_counts read(const item_taker& take) override {
    std::uint64_t given = 0;
    bool taking = false;
    database_reading reading{database_, {}};
    reading.give = [&](imported_item item, std::optional<std::string> bank) {
      const auto bytes = write_json(to_json(item)).size();
      given += bytes;
      taking = true;
      take({std::move(item), reading.place, bytes, std::move(bank)}, std::min(given, size_));
      taking = false;
    };
    try {
      reader_(reading);
      database_.check_undisturbed();
    } catch (const failure& refused) {
      // The taker's errors already say which item they are about.
      if (taking) {
        throw;
      }
      refuse_at(reading.place, refused.problem());
    }
    return std::move(reading.notices);
  }

private:
  sqlite_input database_;
  database_reader reader_;
  std::uint64_t size_;
};

} // namespace

bool is_sqlite_file(const std::string& path) {
  std::string start(sqlite_signature.size(), ' ');
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)) &&
         start == sqlite_signature;
}

std::unique_ptr<item_source> open_database_file(const std::string& path) {
  try {
    return std::make_unique<database_file>(path);
  } catch (const failure& refused) {
    throw failure({refused.problem().code, fmt::format("{}: {}", path, refused.what())});
  }
}

} // namespace memactor::frontend
