#pragma once

#include <functional>
#include <string>
#include <string_view>

/// One thing that SQLite asks of the file system.
struct disk_request {
  enum kind_type { read, write, truncate, sync, remove, sync_folder };

  kind_type kind;
  std::string path;
  /// Where a write starts, or the size after a truncation.
  std::size_t offset = 0;
  std::string_view bytes{};
};

/// While it lives, every SQLite file that this process opens goes through `intercept`, from any
/// thread. That answers `SQLITE_OK` to let the request through, `SQLITE_DONE` to skip it and report
/// success, or an error. Syncs never reach the real disk, which only slows a test down.
class simulated_disk {
public:
  explicit simulated_disk(std::function<int(const disk_request&)> intercept);
  simulated_disk(const simulated_disk&) = delete;
  ~simulated_disk();
};
