#pragma once

// The models that run inside the library.

#include <memactor/config.hpp>
#include <memactor/result.hpp>

namespace memactor {

struct download_progress {
  std::string model;
  std::uint64_t bytes = 0;
  std::uint64_t total_bytes = 0;
};

struct pulled_model {
  std::string name;
  std::string folder;
  /// 0 if it was there already.
  std::uint64_t downloaded_bytes = 0;
};

/// Downloads the local embedder and reranker that the settings name, unless they are there already.
/// A runtime does that by itself when it first needs one; this does it ahead of time. `progress` is
/// called on the caller's thread.
///
/// Answers `not_found` for a name that the hub does not have, and `unavailable` if a download fails
/// or does not match its checksum.
result<std::vector<pulled_model>>
pull_models(const models_config& settings,
            const std::function<void(const download_progress&)>& progress = {});

} // namespace memactor
