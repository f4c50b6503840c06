#include "core/base/user_folder.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <filesystem>

namespace memactor::detail {

std::string user_folder(const char* variable, std::string_view fallback) {
  if (const char* named = std::getenv(variable); named != nullptr && *named == '/') {
    return named;
  }
  const char* home = std::getenv("HOME");
  passwd account{};
  passwd* found = nullptr;
  std::array<char, 4096> buffer{};
  if (home == nullptr || *home == '\0') {
    ::getpwuid_r(::getuid(), &account, buffer.data(), buffer.size(), &found);
    home = found != nullptr ? found->pw_dir : ".";
  }
  return std::filesystem::path(home) / fallback;
}

void expand_home(std::string& path) {
  if (path.starts_with("~/")) {
    path = user_folder("HOME", "") + path.substr(1);
  }
}

} // namespace memactor::detail
