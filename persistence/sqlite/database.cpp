#include "persistence/sqlite/database.hpp"

#include "core/base/failure.hpp"
#include "persistence/sqlite/schema.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

namespace memactor::detail {
namespace {

namespace fs = std::filesystem;

/// In WAL mode a reader waits only while another connection recovers or closes the log.
constexpr std::chrono::seconds reader_patience(30);

/// SQLite would make the file readable by everyone, and gives its side files the same mode. This
/// opens no descriptor: closing one would drop the locks of this process's other connections.
void create_private(const std::string& path) {
  make_parent_folders(path);
  if (::mknod(path.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 &&
      ::access(path.c_str(), F_OK) != 0) {
    const file created(path, O_WRONLY | O_CREAT);
  }
}

/// Reading a read-only store leaves side files of its mode, which would keep it read-only.
void make_side_files_writable(const std::string& path) {
  for (const auto* suffix : {"-wal", "-shm"}) {
    if (std::error_code ignored; ::access((path + suffix).c_str(), W_OK) != 0) {
      fs::permissions(path + suffix, fs::perms::owner_write, fs::perm_options::add, ignored);
    }
  }
}

} // namespace

database::database(const std::string& location, deadline until) : path_(location) {
  if (in_memory()) {
    writer_ = connect(until);
    upgrade_schema(*writer_, path_, schema_steps());
  } else {
    open_file(until);
  }
}

void database::open_file(deadline until) {
  std::error_code problem;
  if (!fs::exists(path_, problem)) {
    create_private(path_);
  }
  if (!fs::is_regular_file(path_, problem)) {
    invalid("'{}' is not a memactor store: it is not a regular file", path_);
  }
  // Every name for the file must lead to the same lock.
  path_ = fs::canonical(path_);
  // SQLite takes a file of one byte for an empty database, and would write over it.
  if (fs::file_size(path_) == 1) {
    invalid("'{}' is not a memactor store", path_);
  }
  read_only_ = ::access(path_.c_str(), W_OK) != 0;
  if (!read_only_) {
    make_side_files_writable(path_);
  }
  const auto newest = schema_steps().size();
  writer_ = connect(until);
  writer_->checkpoint_on_close(!fs::exists(path_ + "-wal"));
  const bool current = stored_format(*writer_, path_, newest) == newest;
  writer_->checkpoint_on_close(true);
  if (read_only_) {
    return;
  }
  lock_ = std::make_shared<write_lock>(path_);
  writer_->script("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
  const auto logs_ahead = [&] {
    auto mode = writer_->query("PRAGMA journal_mode");
    return mode.next() && mode.bytes(0) == "wal";
  };
  if (!current || !logs_ahead()) {
    const auto db = write(until);
    if (!current) {
      ::chmod(path_.c_str(), S_IRUSR | S_IWUSR);
    }
    db->script("PRAGMA journal_mode = WAL");
    upgrade_schema(*db, path_, schema_steps());
  }
}

std::unique_ptr<connection> database::connect(deadline until) const {
  auto db = std::make_unique<connection>(path_,
                                         read_only_ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE);
  db->wait_until(until);
  return db;
}

database::lease database::read() {
  if (in_memory()) {
    return {*writer_, std::unique_lock(writer_mutex_), nullptr};
  }
  std::unique_lock guard(readers_mutex_);
  std::unique_ptr<connection> db;
  if (idle_readers_.empty()) {
    db = connect(deadline::clock::now() + reader_patience);
  } else {
    db = std::move(idle_readers_.back());
    idle_readers_.pop_back();
  }
  guard.unlock();
  auto& lent = *db;
  return {lent, {}, std::shared_ptr<connection>(db.release(), [this](connection* returned) {
            const std::scoped_lock returning(readers_mutex_);
            idle_readers_.emplace_back(returned);
          })};
}

database::lease database::write(deadline until) {
  std::unique_lock turn(writer_mutex_, until);
  if (!turn) {
    fail(error_code::unavailable, "the store '{}' stayed busy until the deadline", path_);
  }
  if (read_only_) {
    if (::access(path_.c_str(), W_OK) != 0) {
      fail(error_code::unavailable, "the store '{}' is read-only", path_);
    }
    // A process's connections share one mapping of the log's index, which stays read-only until
    // all have closed. If a read is still running the trial fails, and the next write tries again.
    const std::scoped_lock guard(readers_mutex_);
    idle_readers_.clear();
    writer_.reset();
    database writable(path_, until);
    write_transaction(*writable.write(until)).commit();
    writer_ = std::move(writable.writer_);
    lock_ = std::move(writable.lock_);
    read_only_ = false;
  }
  auto held = lock_ ? lock_->acquire(until) : nullptr;
  writer_->wait_until(until);
  return {*writer_, std::move(turn), std::move(held)};
}

} // namespace memactor::detail
