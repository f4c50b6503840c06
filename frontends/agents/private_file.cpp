#include "frontends/agents/private_file.hpp"

#include "frontends/cli/terminal.hpp"
#include "frontends/support.hpp"
#include <sys/stat.h>
#include <unistd.h>

namespace memactor::frontend {

void replace_file(const std::filesystem::path& path, std::string_view text) {
  const auto target = std::filesystem::weakly_canonical(path);
  std::error_code reported_below;
  std::filesystem::create_directories(target.parent_path(), reported_below);
  auto draft = target.string() + ".XXXXXX";
  const int descriptor = ::mkstemp(draft.data());
  if (descriptor < 0) {
    cannot_write(path.string());
  }
  const std::shared_ptr<void> clean_up(nullptr, [&](void*) {
    ::close(descriptor);
    ::unlink(draft.c_str());
  });
  struct stat old{};
  if (::stat(target.c_str(), &old) == 0) {
    ::fchmod(descriptor, old.st_mode & ALLPERMS);
  }
  if (::write(descriptor, text.data(), text.size()) != std::ssize(text) ||
      ::fsync(descriptor) != 0 || std::rename(draft.c_str(), target.c_str()) != 0) {
    cannot_write(path.string());
  }
}

} // namespace memactor::frontend
