#pragma once

// Settings under the names that pyagent blueprints and OpenLCM use.

#include <optional>
#include <string>
#include <vector>

namespace memactor::detail {

using setting_list = std::vector<std::pair<std::string, std::string>>;

/// Our settings for one of theirs, which may be none. Nothing if the name is not one of theirs.
std::optional<setting_list> translate_alias(const std::string& name, std::string_view text);

/// The environment variables among those names.
std::vector<std::string> alias_variables();

} // namespace memactor::detail
