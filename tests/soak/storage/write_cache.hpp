#pragma once

#include "tests/soak/storage/disk.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <random>
#include <vector>

/// Knows which changes to a folder's files were synced, and so what a power cut may leave of them.
class write_cache {
public:
  /// What the folder holds now counts as synced.
  explicit write_cache(const std::filesystem::path& folder);

  void note(const disk_request& request);

  /// Rewrites the real files. Each change that was not synced is kept, dropped or torn by sector,
  /// in any order. New files may vanish and removed ones return.
  void cut_power(std::mt19937_64& random);

private:
  struct change {
    std::size_t offset;
    /// Absent for a truncation.
    std::optional<std::string> bytes;
  };
  struct cached_file {
    std::string synced;
    std::vector<change> pending;
  };

  static void apply(std::string& image, const change& made);
  static std::string remains_of(cached_file file, std::mt19937_64& random);

  std::filesystem::path folder_;
  std::map<std::string, cached_file> files_;
  /// What each name stood for when the folder was last synced, if that has changed since.
  std::map<std::string, std::optional<cached_file>> former_;
};
