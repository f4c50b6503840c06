#pragma once

#include <fmt/core.h>
#include <string>
#include <xxhash.h>

namespace memactor::frontend {

/// Sixteen hexadecimal digits. They become part of stored names, so they must never change.
inline std::string short_hash(std::string_view text) {
  return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

} // namespace memactor::frontend
