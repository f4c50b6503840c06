#pragma once

#include "core/prompt/prompt_cache.hpp"

#include <list>
#include <map>

namespace memactor::detail {

/// The prompt caches of one conversation actor, up to a number of bytes. The one that was used
/// longest ago goes first.
class cache_table {
public:
  explicit cache_table(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  /// One agent's cache for a session. Take it before the views that will fill it: if the bank is
  /// dropped meanwhile, what they put in it then ends with the caller's handle.
  std::shared_ptr<prompt_cache> open(const std::string& bank, const std::string& session,
                                     const std::optional<std::string>& agent);

  /// Call it after a cache has grown.
  void trim();

  /// Empties and removes each cache of the bank.
  void drop(const std::string& bank);

private:
  using key = std::tuple<std::string, std::string, std::optional<std::string>>;
  struct slot {
    std::shared_ptr<prompt_cache> cache = std::make_shared<prompt_cache>();
    std::uint64_t last_use = 0;
  };

  std::size_t max_bytes_;
  std::map<key, slot> slots_;
  std::uint64_t uses_ = 0;
};

} // namespace memactor::detail
