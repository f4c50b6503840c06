#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace memactor::detail {

/// Keeps the best of the values that it is offered, up to a limit of at least one.
template <class T, class Better = std::greater<>>
class top_k {
public:
  explicit top_k(std::size_t limit) : limit_(limit) {}

  /// The value that another must beat. Null while there is room.
  const T* worst() const { return heap_.size() == limit_ ? &heap_.front() : nullptr; }

  bool would_take(const T& value) const { return worst() == nullptr || Better()(value, *worst()); }

  void offer(const T& value) {
    if (!would_take(value)) {
      return;
    }
    if (heap_.size() == limit_) {
      std::ranges::pop_heap(heap_, Better());
      heap_.pop_back();
    }
    heap_.push_back(value);
    std::ranges::push_heap(heap_, Better());
  }

  /// Best first.
  std::vector<T> sorted() && {
    std::ranges::sort_heap(heap_, Better());
    return std::move(heap_);
  }

private:
  std::size_t limit_;
  /// Its top is the worst.
  std::vector<T> heap_;
};

} // namespace memactor::detail
