#pragma once

#include "core/base/crypto.hpp"

namespace memactor::detail {

/// Of the nodes that take banks, the one with the greatest of these owns the bank.
inline digest ownership_rank(const digest& lookup, std::string_view address) {
  return sha256({bytes_of(lookup), address});
}

} // namespace memactor::detail
