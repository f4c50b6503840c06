#pragma once

#include <boost/json/object.hpp>
#include <memactor/config.hpp>

namespace memactor::frontend {

struct install_job {
  std::string client{};
  bool removes = false;
  bool dry_run = false;
  /// What the hooks must run with: the settings, and the flags that gave them but for the store.
  config settings{};
  std::vector<std::string> flags{};
  /// False where a settings file names the store, and may name another later.
  bool pins_store = true;
};

/// Edits a client's settings, and tells what it changed. Every file is checked before the first is
/// written. Throws `failure`.
boost::json::object install_client(const install_job& job);

} // namespace memactor::frontend
