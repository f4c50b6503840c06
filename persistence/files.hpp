#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace memactor::detail {

/// Fails with `unavailable`, giving the system's reason.
[[noreturn]] void file_failure(std::string_view action, const std::string& path);

/// An open descriptor. A file that it creates is private to its owner.
class file {
public:
  file(const std::string& path, int flags);
  file(const file&) = delete;
  file& operator=(const file&) = delete;
  ~file();

  int descriptor() const { return descriptor_; }
  void write(std::string_view bytes) const;
  void sync() const;

private:
  std::string path_;
  int descriptor_;
};

/// Makes the missing folders above `path`, private to their owner.
void make_parent_folders(const std::string& path);

/// Has `fill` write an empty file beside `path`, which takes that name durably once it is whole.
/// False if the name is taken. A failure leaves no draft behind, and its message names `path`.
bool create_whole(const std::string& path,
                  const std::function<void(const std::string& draft)>& fill);

/// Nothing if there is no such file.
std::optional<std::string> read_file(const std::string& path);

} // namespace memactor::detail
