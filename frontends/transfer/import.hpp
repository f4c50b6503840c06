#pragma once

#include "frontends/transfer/item_source.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

struct import_job {
  std::vector<std::string> paths{};
  /// Without one, a file goes to the banks that it names, or else to that of its own name, less its
  /// extension.
  std::optional<std::string> bank{};
  file_options reading{};
  call_options call{};
  /// Gets the share done, from several threads. Returning false cancels the import.
  std::function<bool(double)> progress{};
};

struct imported_bank {
  std::string bank;
  std::uint64_t items = 0;
  std::vector<std::string> transactions{};
  /// One more part was sent, and nothing tells whether it was stored.
  bool in_doubt = false;
};

struct imported_file {
  std::string file;
  /// At least one.
  std::vector<imported_bank> banks{};
  notice_counts notices{};
  bool guessed_encoding = false;
};

/// Imports the files concurrently, all or none. One small file is one transaction. Anything more
/// is checked in full first, then written in parts, which are rolled back if a later one fails.
/// Throws `failure`.
std::vector<imported_file> import_files(const runtime& memory, const import_job& job);

} // namespace memactor::frontend
