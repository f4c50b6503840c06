#pragma once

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

private:
  std::string path_;
  int descriptor_;
};

/// Makes the missing folders above `path`, private to their owner.
void make_parent_folders(const std::string& path);

/// Gives a finished file its final name, durably. False if that name is taken.
bool publish_file(const std::string& finished, const std::string& path);

/// A name beside `path` that no other writer will choose.
std::string temporary_name(const std::string& path);

std::optional<std::string> read_file(const std::string& path);

/// The folder that `variable` names, such as `XDG_DATA_HOME`, or else `fallback` under the home.
std::string user_folder(const char* variable, std::string_view fallback);

} // namespace memactor::detail
