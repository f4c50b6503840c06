#include "persistence/files.hpp"

#include "core/base/crypto.hpp"
#include "core/base/failure.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>

namespace memactor::detail {

namespace fs = std::filesystem;

namespace {

/// False if `path` is taken.
bool give_name(const std::string& draft, const std::string& path) {
  // Some file systems have hard links but no exclusive rename, and some the reverse.
  const bool named =
      ::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0 ||
      (errno != EEXIST && ::link(draft.c_str(), path.c_str()) == 0);
  if (!named && errno != EEXIST) {
    file_failure("create", path);
  }
  return named;
}

} // namespace

void file_failure(std::string_view action, const std::string& path) {
  const bool bad_path = errno == ENAMETOOLONG || errno == ENOTDIR;
  fail(bad_path ? error_code::invalid_argument : error_code::unavailable, "cannot {} '{}': {}",
       action, path, std::generic_category().message(errno));
}

file::file(const std::string& path, int flags)
    : path_(path), descriptor_(::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0) {
    file_failure((flags & O_EXCL) != 0 ? "create" : "open", path);
  }
}

file::~file() { ::close(descriptor_); }

void file::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      file_failure("write to", path_);
    }
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

void file::sync() const {
  if (::fsync(descriptor_) != 0) {
    file_failure("write to", path_);
  }
}

void make_parent_folders(const std::string& path) {
  const auto parent = fs::path(path).parent_path();
  if (!parent.empty() && ::access(parent.c_str(), F_OK) != 0) {
    make_parent_folders(parent);
    if (::mkdir(parent.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      file_failure("make the folder", parent);
    }
  }
}

bool create_whole(const std::string& path, const std::function<void(const std::string&)>& fill) {
  make_parent_folders(path);
  // Whoever opens the draft then finds no other spelling of its name to put in an error.
  std::error_code unresolved;
  const auto folder = fs::canonical(fs::absolute(path).parent_path(), unresolved);
  const auto draft =
      fmt::format("{}.tmp-{}", unresolved ? path : (folder / fs::path(path).filename()).string(),
                  to_hex(random_bytes(6)));
  const auto named = attempt([&] {
    {
      const file created(draft, O_WRONLY | O_CREAT | O_EXCL);
    }
    fill(draft);
    file(draft, O_RDONLY).sync();
    return give_name(draft, path);
  });
  ::unlink(draft.c_str());
  if (!named) {
    auto cause = named.error();
    if (const auto at = cause.message.find(draft); at != std::string::npos) {
      cause.message.replace(at, draft.size(), path);
    }
    throw failure(cause);
  }
  // Not every file system can sync a folder.
  ::fsync(file(folder, O_RDONLY).descriptor());
  return *named;
}

std::optional<std::string> read_file(const std::string& path) {
  constexpr std::size_t max_bytes = 1U << 20U;
  if (::access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) {
    return std::nullopt;
  }
  const file input(path, O_RDONLY);
  std::string bytes;
  std::array<char, 4096> buffer{};
  while (const auto got = ::read(input.descriptor(), buffer.data(), buffer.size())) {
    if (got < 0 && errno != EINTR) {
      file_failure("read", path);
    }
    bytes.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    if (bytes.size() > max_bytes) {
      fail(error_code::too_large, "'{}' is larger than {} bytes", path, max_bytes);
    }
  }
  return bytes;
}

} // namespace memactor::detail
