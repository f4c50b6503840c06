#pragma once

// Where a local model's files come from: a folder, or the Hugging Face hub.

#include "providers/http.hpp"

#include <memactor/models.hpp>

#include <filesystem>

namespace memactor::detail {

enum class model_kind : std::uint8_t { embedder, reranker };

struct model_source {
  /// Nothing if the setting names no local model. Fails with `invalid_argument` for a name that is
  /// neither a folder nor of the hub's form.
  static std::optional<model_source> named_in(const models_config& settings, model_kind kind);

  /// As given, without `local/`.
  std::string name;
  std::filesystem::path folder;
};

using progress_callback = std::function<void(const download_progress&)>;

/// Downloads the model unless its folder is there, and gives the number of bytes. The folder
/// appears only when every file matches the hub's checksum. Processes take turns.
std::uint64_t fetch_model(const model_source& source, const models_config& settings,
                          const progress_callback& progress, const cancellation& cancelled);

} // namespace memactor::detail
