#include "core/tiers/publication.hpp"

#include "core/ledger/lineage.hpp"

namespace memactor::detail {

std::vector<seq_t> touched_since(const bank_state& state, seq_t first) {
  std::vector<seq_t> touched;
  touched.reserve(state.head() + 1 - first);
  for (auto seq = first; seq <= state.head(); ++seq) {
    touched.push_back(seq);
  }
  if (first <= 1) {
    return touched;
  }
  // The longest reach is a rollback, its mark, that mark's summary, and the summary's sources.
  constexpr int reach = 3;
  std::size_t start = 0;
  for (int step = 0; step < reach; ++step) {
    const auto end = touched.size();
    for (; start < end; ++start) {
      for (const auto ref : state.at(touched[start]).extra().refs) {
        if (ref < first) {
          touched.push_back(ref);
        }
      }
    }
  }
  sort_unique(touched);
  return touched;
}

} // namespace memactor::detail
