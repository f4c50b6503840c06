#pragma once

#include <algorithm>
#include <vector>

namespace memactor::detail {

template <class T>
void sort_unique(std::vector<T>& values) {
  if (!std::ranges::is_sorted(values)) {
    std::ranges::sort(values);
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

} // namespace memactor::detail
