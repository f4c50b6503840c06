#pragma once

#include "core/base/crypto.hpp"

namespace memactor::detail {

/// Of the nodes that take banks, the one with the greatest of these owns the bank.
inline std::string ownership_rank(const digest& lookup, std::string_view address) {
  // As a string, since that compares as PostgreSQL does: by unsigned bytes.
  return std::string(bytes_of(sha256({bytes_of(lookup), address})));
}

} // namespace memactor::detail
