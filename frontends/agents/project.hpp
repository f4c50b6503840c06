// Which bank belongs to a folder.
#pragma once

#include <filesystem>
#include <memactor/runtime.hpp>

namespace memactor::frontend {

struct project {
  /// The top of the working tree, or the folder itself if it is in no repository.
  std::filesystem::path root;
  std::string bank;
};

/// The bank is what Git's setting `memactor.bank` says. Otherwise it is named after the remote
/// `origin`, so that clones share it, or else after the repository's folder. A repository that had
/// a bank before it had a remote keeps that one.
project project_of(const runtime& memory, const std::filesystem::path& folder);

} // namespace memactor::frontend
