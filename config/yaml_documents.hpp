#pragma once

#include <yaml-cpp/yaml.h>

namespace memactor::detail {

/// As `YAML::LoadAll`, but a comma between documents throws, where that would never return.
std::vector<YAML::Node> yaml_documents(const std::string& text);

} // namespace memactor::detail
