#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace memactor::detail {

/// A file beside the store that only takes up room. Erasing needs room too, so on a full disk it
/// gets this. Use it under the store's write lock.
class disk_reserve {
public:
  explicit disk_reserve(const std::string& store) : store_(store), path_(store + "-reserve") {}

  void keep(std::uint64_t bytes) { wanted_bytes_ = bytes; }

  /// Gives the room up if the disk has less than that left. Any process may, whoever made it.
  void release_if_short() const;

  /// Takes the room back if it was given up. False if the disk has not that much.
  bool restore() const;

  /// Whether an ordinary write of this size leaves the reserve whole, and room for the database
  /// file to take in its log. True if no reserve is kept.
  bool allows(std::uint64_t bytes) const;

  /// Whether the disk may lack the room to overwrite the whole store in one transaction.
  bool is_tight() const;

private:
  std::string store_;
  std::string path_;
  std::atomic<std::uint64_t> wanted_bytes_ = 0;
};

} // namespace memactor::detail
