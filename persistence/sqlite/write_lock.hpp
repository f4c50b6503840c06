#pragma once

#include "core/base/time.hpp"
#include "persistence/files.hpp"

#include <memory>
#include <mutex>

namespace memactor::detail {

/// The lock that a process holds around every write and WAL checkpoint. Before 3.51.3, SQLite can
/// lose a commit that overlaps another connection's checkpoint. It is also fairer than SQLite's
/// own.
class write_lock : public std::enable_shared_from_this<write_lock> {
public:
  explicit write_lock(const std::string& store_path);

  /// Held until every token is dropped, on any thread. Fails with `unavailable` at the deadline.
  std::shared_ptr<void> acquire(deadline until);

private:
  void wait_for(int byte, deadline until);
  bool set(int byte, short type);
  void release();

  std::string store_path_;
  file file_;
  std::mutex mutex_;
  std::size_t holders_ = 0;
};

} // namespace memactor::detail
