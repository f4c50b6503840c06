#pragma once

#include "core/read/reader.hpp"

#include <memactor/debugging.hpp>

namespace memactor::detail {

diff_reply diff_bank(const reader& bank, const diff_request& request);

} // namespace memactor::detail
