#pragma once

#include <string_view>

namespace memactor::frontend {

/// A file of `assets/`, which the build embeds.
struct dashboard_asset {
  std::string_view name;
  std::string_view content_type;
  std::string_view bytes;
};

/// Null if there is none of this name.
const dashboard_asset* find_asset(std::string_view name);

} // namespace memactor::frontend
