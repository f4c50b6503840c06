#include "persistence/signing_key.hpp"

#include "core/base/crypto.hpp"
#include "core/base/user_folder.hpp"
#include "persistence/files.hpp"

#include <fcntl.h>

namespace memactor::detail {

std::string signing_key_path(const config& settings) {
  return settings.audit.signing_key.value_or(user_folder("XDG_CONFIG_HOME", ".config") +
                                             "/memactor/signing.key");
}

std::string signing_key(const config& settings) {
  const auto path = signing_key_path(settings);
  if (auto key = read_file(path)) {
    return *std::move(key);
  }
  // If another process got there first, its key is the key.
  create_whole(path,
               [](const std::string& draft) { file(draft, O_WRONLY).write(new_private_key()); });
  return read_file(path).value_or("");
}

} // namespace memactor::detail
