#pragma once

#include <array>
#include <cstdlib>
#include <pwd.h>
#include <string>
#include <unistd.h>

namespace memactor::detail {

/// The folder that `variable` names, such as `XDG_DATA_HOME`, or else `fallback` under the home.
inline std::string user_folder(const char* variable, std::string_view fallback) {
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
  const std::string top = home;
  return top + (top.ends_with('/') ? "" : "/") + std::string(fallback);
}

/// No shell has expanded the `~/` in what a file or Python gives.
inline void expand_home(std::string& path) {
  if (path.starts_with("~/")) {
    path = user_folder("HOME", "") + path.substr(1);
  }
}

} // namespace memactor::detail
