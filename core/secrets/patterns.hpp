#pragma once

// The kinds of credential that are recognised without any setting.

#include <span>
#include <string>
#include <string_view>

namespace memactor::detail {

struct secret_pattern {
  std::string_view type;
  /// An RE2 expression over bytes. Its first group is the secret.
  std::string expression;
  /// Null if the expression is proof enough.
  bool (*is_credible)(std::string_view secret) = nullptr;
};

/// Of two that match at one place, the earlier names the type.
std::span<const secret_pattern> built_in_secret_patterns();

} // namespace memactor::detail
