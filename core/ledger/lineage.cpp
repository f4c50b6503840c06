#include "core/ledger/lineage.hpp"

#include <unordered_set>

namespace memactor::detail {

std::vector<seq_t> with_descendants(const bank_state& state, std::vector<seq_t> seeds) {
  sort_unique(seeds);
  if (seeds.empty()) {
    return seeds;
  }
  // A record comes after its sources, so one pass forward finds every generation.
  std::unordered_set<seq_t> reached(seeds.begin(), seeds.end());
  auto each = std::upper_bound(state.derived.begin(), state.derived.end(), seeds.front());
  for (; each != state.derived.end(); ++each) {
    const auto& sources = state.at(*each).extra().refs;
    if (std::ranges::any_of(sources, [&](seq_t source) { return reached.contains(source); }) &&
        reached.insert(*each).second) {
      seeds.push_back(*each);
    }
  }
  sort_unique(seeds);
  return seeds;
}

std::vector<seq_t> ancestors_of(const bank_state& state, seq_t seq) {
  std::vector<seq_t> found = state.at(seq).extra().refs;
  std::unordered_set<seq_t> reached(found.begin(), found.end());
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const auto source : state.at(found[next]).extra().refs) {
      if (reached.insert(source).second) {
        found.push_back(source);
      }
    }
  }
  sort_unique(found);
  return found;
}

} // namespace memactor::detail
