#include "tests/soak/storage/disk.hpp"

#include <sqlite3.h>

#include <utility>

namespace {

std::function<int(const disk_request&)> interceptor;
sqlite3_vfs* real_system = nullptr;
sqlite3_vfs simulated_system;

/// Kept behind the real system's own file structure.
struct file_extras {
  sqlite3_io_methods methods;
  const sqlite3_io_methods* real;
  const char* path;
  /// The real system syncs the folder along with a new log's first sync.
  bool owes_folder_sync;
};

file_extras& extras_of(sqlite3_file* file) {
  return *reinterpret_cast<file_extras*>(reinterpret_cast<char*>(file) + real_system->szOsFile);
}

int carry_out(const disk_request& request, const std::function<int()>& really) {
  const int verdict = interceptor(request);
  return verdict == SQLITE_OK ? really() : verdict == SQLITE_DONE ? SQLITE_OK : verdict;
}

int do_nothing() { return SQLITE_OK; }

int read_file(sqlite3_file* file, void* into, int size, sqlite3_int64 offset) {
  const auto& extras = extras_of(file);
  return carry_out({disk_request::read, extras.path},
                   [&] { return extras.real->xRead(file, into, size, offset); });
}

int write_file(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  const auto& extras = extras_of(file);
  return carry_out({disk_request::write,
                    extras.path,
                    static_cast<std::size_t>(offset),
                    {static_cast<const char*>(bytes), static_cast<std::size_t>(size)}},
                   [&] { return extras.real->xWrite(file, bytes, size, offset); });
}

int truncate_file(sqlite3_file* file, sqlite3_int64 size) {
  const auto& extras = extras_of(file);
  return carry_out({disk_request::truncate, extras.path, static_cast<std::size_t>(size)},
                   [&] { return extras.real->xTruncate(file, size); });
}

int sync_file(sqlite3_file* file, int) {
  auto& extras = extras_of(file);
  const int status = carry_out({disk_request::sync, extras.path}, do_nothing);
  return status == SQLITE_OK && std::exchange(extras.owes_folder_sync, false)
             ? carry_out({disk_request::sync_folder, extras.path}, do_nothing)
             : status;
}

int remove_file(sqlite3_vfs*, const char* path, int syncs_folder) {
  const int status = carry_out({disk_request::remove, path},
                               [&] { return real_system->xDelete(real_system, path, 0); });
  return status == SQLITE_OK && syncs_folder != 0
             ? carry_out({disk_request::sync_folder, path}, do_nothing)
             : status;
}

int open_file(sqlite3_vfs*, const char* path, sqlite3_file* file, int flags, int* granted) {
  const int status = real_system->xOpen(real_system, path, file, flags, granted);
  // A temporary file has no name, and nothing of it outlives the process.
  if (status == SQLITE_OK && path != nullptr) {
    auto& extras = extras_of(file);
    extras = {*file->pMethods, file->pMethods, path,
              (flags & SQLITE_OPEN_CREATE) != 0 &&
                  (flags & (SQLITE_OPEN_WAL | SQLITE_OPEN_MAIN_JOURNAL)) != 0};
    extras.methods.xRead = read_file;
    extras.methods.xWrite = write_file;
    extras.methods.xTruncate = truncate_file;
    extras.methods.xSync = sync_file;
    file->pMethods = &extras.methods;
  }
  return status;
}

} // namespace

simulated_disk::simulated_disk(std::function<int(const disk_request&)> intercept) {
  interceptor = std::move(intercept);
  real_system = sqlite3_vfs_find(nullptr);
  simulated_system = *real_system;
  simulated_system.zName = "simulated";
  simulated_system.szOsFile += sizeof(file_extras);
  simulated_system.xOpen = open_file;
  simulated_system.xDelete = remove_file;
  sqlite3_vfs_register(&simulated_system, 1);
}

simulated_disk::~simulated_disk() {
  sqlite3_vfs_unregister(&simulated_system);
  sqlite3_vfs_register(real_system, 1);
}
