#pragma once

// What a command that ends soon does about models, which a lasting runtime does in the background.

#include "frontends/cli/terminal.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

/// Embedding a large bank takes longer than a call usually may. Each batch has its own limit.
inline constexpr std::uint64_t embedding_timeout_ms = 86'400'000;

/// For `memactor models pull`. If the settings name no local model, it fetches the two defaults.
int run_pull(models_config settings, output_style style);

/// Downloads the local models that are missing, with progress on standard error. A failure is
/// only reported there.
void fetch_missing_models(const runtime& memory);

/// Runs a command, and then embeds the items that it wrote. Trouble with that is only a warning.
int run_and_embed(const runtime& memory, const std::function<int()>& command);

} // namespace memactor::frontend
