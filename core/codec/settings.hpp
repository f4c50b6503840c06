#pragma once

#include <memactor/config.hpp>

namespace memactor::detail {

/// Fails, naming the setting, on a value that is out of range.
void check_settings(const config& settings);

} // namespace memactor::detail
