#pragma once

#include <memactor/config.hpp>

namespace memactor::detail {

/// Fails, naming the setting, on a value that is out of range.
void check_settings(const config& settings);

/// For a runtime that only passes its calls on to a server or a cluster.
void check_client_settings(const config& settings);

} // namespace memactor::detail
