#pragma once

#include "core/base/text.hpp"

#include <algorithm>
#include <vector>

namespace memactor::detail {

/// A list's elements, trimmed, without the empty ones.
inline std::vector<std::string> split_list(std::string_view text, char between) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find(between, start), text.size());
    if (const auto part = trimmed(text.substr(start, end - start)); !part.empty()) {
      parts.emplace_back(part);
    }
    start = end + 1;
  }
  return parts;
}

} // namespace memactor::detail
