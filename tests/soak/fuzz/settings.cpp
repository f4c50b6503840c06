// A YAML file of our own settings, or a blueprint. No runtime is opened with what it gives.

#include "tests/soak/fuzz/targets.hpp"

namespace memactor::fuzz {

bool settings(std::string_view input) {
  const auto path = scratch_file("settings.yaml", input);
  const auto loaded = load_config(path);
  if (!loaded) {
    require(loaded.error().code == error_code::invalid_argument &&
                loaded.error().message.starts_with(path),
            "this blames the file: " + loaded.error().message);
    return false;
  }
  const auto written = to_json(*loaded);
  const auto again = from_json<config>(written);
  require(again && to_json(*again) == written, "settings read back");
  return true;
}

} // namespace memactor::fuzz
