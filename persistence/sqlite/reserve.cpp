#include "persistence/sqlite/reserve.hpp"

#include <fcntl.h>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace memactor::detail {

void disk_reserve::release_if_short() const {
  std::error_code absent;
  const auto size = std::filesystem::file_size(path_, absent);
  if (!absent && std::filesystem::space(path_, absent).available < size) {
    std::filesystem::resize_file(path_, 0, absent);
  }
}

bool disk_reserve::restore() const {
  const auto wanted = static_cast<off_t>(wanted_bytes_.load());
  struct stat status{};
  if (wanted == 0 || (::stat(path_.c_str(), &status) == 0 && status.st_size >= wanted)) {
    return true;
  }
  const int descriptor = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const int problem = descriptor < 0 ? errno : ::posix_fallocate(descriptor, 0, wanted);
  if (descriptor >= 0) {
    // What a failure has taken would be of use to nobody.
    std::ignore = problem != 0 && ::ftruncate(descriptor, 0) == 0;
    ::close(descriptor);
  }
  return problem != ENOSPC && problem != EDQUOT;
}

bool disk_reserve::allows(std::uint64_t bytes) const {
  if (wanted_bytes_ == 0) {
    return true;
  }
  // SQLite moves its log into the file at this size, and a write is first in one and then in both.
  constexpr std::uint64_t usual_log_bytes = 5U << 20U;
  std::error_code unknown;
  const bool is_whole = restore();
  const auto room = std::filesystem::space(store_, unknown).available;
  return is_whole && (unknown || room >= usual_log_bytes + 3 * bytes);
}

bool disk_reserve::is_tight() const {
  std::error_code unknown;
  const auto size = std::filesystem::file_size(store_, unknown);
  const auto room = std::filesystem::space(store_, unknown).available;
  return !unknown && room < 2 * size;
}

} // namespace memactor::detail
