#include "actors/conversation/cache_table.hpp"

namespace memactor::detail {
namespace {

/// It keeps `trim` short.
constexpr std::size_t max_cached_conversations = 256;

} // namespace

std::shared_ptr<prompt_cache> cache_table::open(const std::string& bank, const std::string& session,
                                                const std::optional<std::string>& agent) {
  auto& kept = slots_[{bank, session, agent}];
  kept.last_use = ++uses_;
  auto cache = kept.cache;
  trim();
  return cache;
}

void cache_table::trim() {
  std::size_t bytes = 0;
  for (const auto& [name, kept] : slots_) {
    bytes += kept.cache->bytes();
  }
  while (bytes > max_bytes_ || slots_.size() > max_cached_conversations) {
    const auto oldest =
        std::ranges::min_element(slots_, {}, [](const auto& each) { return each.second.last_use; });
    bytes -= oldest->second.cache->bytes();
    // A turn may still hold it, and an erasure would no longer reach it there.
    oldest->second.cache->clear();
    slots_.erase(oldest);
  }
}

void cache_table::drop(const std::string& bank) {
  auto each = slots_.lower_bound({bank, "", std::nullopt});
  while (each != slots_.end() && std::get<0>(each->first) == bank) {
    each->second.cache->clear();
    each = slots_.erase(each);
  }
}

} // namespace memactor::detail
