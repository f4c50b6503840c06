#include "persistence/sqlite/backup.hpp"

#include "core/base/failure.hpp"
#include "persistence/files.hpp"
#include "persistence/sqlite/connection.hpp"

#include <sqlite3.h>

#include <filesystem>
#include <memory>

namespace memactor::detail {

std::uint64_t write_backup(const std::string& path,
                           const std::function<void(const std::string&)>& fill) {
  namespace fs = std::filesystem;
  if (!fs::path(path).has_filename()) {
    invalid("'to' must be a file's path");
  }
  std::error_code ignored;
  // A log left by an earlier database of that name would be played into the copy.
  for (const auto* suffix : {"", "-wal", "-journal"}) {
    if (fs::exists(path + suffix, ignored)) {
      fail(error_code::conflict, "'{}{}' already exists", path, suffix);
    }
  }
  std::uint64_t bytes = 0;
  const bool created = create_whole(path, [&](const std::string& draft) {
    const std::shared_ptr<void> tidy(nullptr, [&](void*) {
      for (const auto* suffix : {"-lock", "-wal", "-shm", "-journal"}) {
        fs::remove(draft + suffix, ignored);
      }
    });
    fill(draft);
    // Closing a store empties its log into the file too, but says nothing if that fails. Without a
    // log, the copy can also be read from a folder that is not writable.
    connection(draft, SQLITE_OPEN_READWRITE).script("PRAGMA journal_mode = DELETE");
    bytes = fs::file_size(draft);
  });
  if (!created) {
    fail(error_code::conflict, "'{}' already exists", path);
  }
  return bytes;
}

} // namespace memactor::detail
