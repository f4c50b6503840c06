#include "frontends/cli/invocation.hpp"

#include "frontends/support.hpp"
#include <filesystem>

namespace memactor::frontend {

std::vector<option> invocation::common_options() {
  return {
      store_option("store", "A SQLite file, :memory: or a URL; else MEMACTOR_STORE, else your own"),
      {"config", "A YAML file of settings", into(config_file_)},
      {"set", "Override a setting, as in working.max_items=50",
       [this](const std::string& setting) { overrides_.push_back(setting); },
       value_count::repeated},
      switch_option("json", "Print JSON", json_)};
}

option invocation::store_option(std::string name, std::string help) {
  return {std::move(name), std::move(help), into(store_)};
}

option invocation::setting_option(std::string name, const std::string& setting, std::string help) {
  return {std::move(name), std::move(help), [this, setting](const std::string& value) {
            overrides_.push_back(setting + '=' + value);
          }};
}

config invocation::settings() const {
  auto overrides = overrides_;
  if (store_) {
    overrides.push_back("store=" + *store_);
  }
  return unwrap(load_config(config_file_, overrides));
}

std::vector<std::string> invocation::settings_flags() const {
  std::vector<std::string> flags;
  if (config_file_) {
    flags = {"--config", std::filesystem::absolute(*config_file_)};
  }
  for (const auto& setting : overrides_) {
    if (!setting.starts_with("store=") && !setting.starts_with("remote.token=")) {
      flags.insert(flags.end(), {"--set", setting});
    }
  }
  return flags;
}

runtime invocation::open() const {
  auto chosen = settings();
  chosen.cluster.listen.reset();
  chosen.exits_after_close = true;
  return unwrap(runtime::open(std::move(chosen)));
}

} // namespace memactor::frontend
