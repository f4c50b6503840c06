#pragma once

#include "frontends/transfer/item_file.hpp"

#include <memactor/runtime.hpp>

namespace memactor::frontend {

struct import_job {
  std::vector<std::string> paths{};
  /// Without one, each file goes to the bank of its own name, less its extension.
  std::optional<std::string> bank{};
  file_options reading{};
  call_options call{};
  /// Gets the share done, from several threads. Returning false cancels the import.
  std::function<bool(double)> progress{};
};

struct imported_file {
  std::string file;
  std::string bank;
  std::uint64_t items = 0;
  std::vector<std::string> transactions{};
  bool guessed_encoding = false;
};

/// Imports the files concurrently, all or none. One small file is one transaction. Anything more
/// is checked in full first, then written in parts, which are rolled back if a later one fails.
/// Throws `refusal`.
std::vector<imported_file> import_files(const runtime& memory, const import_job& job);

/// Writes the bank as it stands now, one item a line, superseded facts included. Throws `refusal`.
void export_items(const runtime& memory, list_request request,
                  const std::function<void(std::string_view)>& write);

} // namespace memactor::frontend
