#pragma once

#include <memactor/config.hpp>

namespace memactor::detail {

/// Fails, naming the setting, on a value that is out of range.
void check_settings(const config& settings);

/// For a runtime that only passes its calls on to a server or a cluster.
void check_client_settings(const config& settings);

/// Nothing if the bank has none. Fails with `invalid_argument` on a malformed setting.
std::optional<std::uint64_t> quota_of(const limits_config& limits, std::string_view bank);

} // namespace memactor::detail
