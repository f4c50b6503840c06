#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace memactor {

/// A script-aware estimate that errs high, made in one pass without a vocabulary.
std::uint64_t estimate_tokens(std::string_view text);

/// Replaces the estimate. `count` is called from several threads at once, and must not call the
/// runtime. Counts stored under another `name` are made again when their items are read.
struct token_counter {
  std::string name = "estimate";
  std::function<std::uint64_t(std::string_view)> count = estimate_tokens;
};

} // namespace memactor
