#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <vector>

namespace memactor::detail {

/// Makes `shared` this owner's alone, by copying it if anyone else holds it.
template <class Node, class Pointer>
Node& unshare(Pointer& shared) {
  if (!shared) {
    shared = std::make_shared<Node>();
  } else if (shared.use_count() > 1) {
    shared = std::make_shared<Node>(*static_cast<const Node*>(shared.get()));
  }
  // Pairs with the release of the last other owner, whose reads must come before these writes.
  std::atomic_thread_fence(std::memory_order_acquire);
  return *static_cast<Node*>(shared.get());
}

/// A vector whose copies cost nothing, and share every chunk that neither side changes. Different
/// copies may be used from different threads.
template <class T>
class shared_vector {
public:
  class iterator {
  public:
    using iterator_category = std::random_access_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = const T&;

    iterator() = default;
    iterator(const shared_vector* owner, std::size_t index) : owner_(owner), index_(index) {}

    const T& operator*() const { return (*owner_)[index_]; }
    iterator& operator+=(difference_type steps) {
      index_ += static_cast<std::size_t>(steps);
      return *this;
    }
    iterator& operator++() { return *this += 1; }
    iterator& operator--() { return *this += -1; }
    iterator operator++(int) { return (*this += 1) - 1; }
    iterator operator+(difference_type steps) const { return iterator(*this) += steps; }
    iterator operator-(difference_type steps) const { return iterator(*this) += -steps; }
    difference_type operator-(const iterator& other) const {
      return static_cast<difference_type>(index_ - other.index_);
    }
    bool operator==(const iterator& other) const { return index_ == other.index_; }

  private:
    const shared_vector* owner_ = nullptr;
    std::size_t index_ = 0;
  };

  /// One of this size whose elements must never be looked at. Only those added later exist.
  static shared_vector skipping(std::size_t size) {
    shared_vector made;
    made.size_ = static_cast<std::uint32_t>(size);
    made.tail_ = std::make_shared<leaf>(room_in_tail(size));
    while ((size - 1) / width * width > width << made.shift_) {
      made.shift_ += bits;
    }
    return made;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  iterator begin() const { return {this, 0}; }
  iterator end() const { return {this, size_}; }
  const T& back() const { return (*this)[size_ - 1]; }

  const T& operator[](std::size_t index) const {
    const void* node = in_tail(index) ? tail_.get() : root_.get();
    for (auto shift = in_tail(index) ? 0 : shift_; shift > 0; shift -= bits) {
      node = (*static_cast<const branch*>(node))[(index >> shift) % width].get();
    }
    return static_cast<const T*>(node)[index % width];
  }

  static constexpr std::size_t run_length = 1024;

  /// Whether neither has changed the run of this number since one was copied from the other. The
  /// last run, which is not whole, never counts as shared.
  bool shares_run(const shared_vector& other, std::size_t number) const {
    const auto* own = branch_of_run(number);
    return own != nullptr && own == other.branch_of_run(number);
  }

  /// The reference is good until this vector is next changed or copied.
  T& edit(std::size_t index) {
    auto& chunk = in_tail(index) ? tail_ : slot_of(index);
    if (chunk.use_count() > 1) {
      chunk = in_tail(index) ? copy_of(chunk, used_in_tail(), room_in_tail(size_))
                             : copy_of(chunk, width, width);
    }
    return elements_of_own(chunk)[index % width];
  }

  void push_back(T value) {
    if (size_ > 0 && size_ % width == 0) {
      if (size_ > width << shift_) {
        root_ = std::make_shared<branch>(branch{std::move(root_)});
        shift_ += bits;
      }
      slot_of(size_ - 1) = std::move(tail_);
    }
    const auto room = room_in_tail(size_ + 1);
    if (tail_.use_count() != 1 || room != room_in_tail(size_)) {
      tail_ = copy_of(tail_, size_ % width, room);
    }
    elements_of_own(tail_)[size_++ % width] = std::move(value);
  }

private:
  static constexpr unsigned bits = 5;
  static constexpr std::size_t width = 1U << bits;
  using node_ptr = std::shared_ptr<void>;
  using branch = std::array<node_ptr, width>;
  using leaf =
      T[]; // NOLINT(modernize-avoid-c-arrays): its elements lie beside their count of owners

  /// Most vectors stay short, so the first chunk grows by doubling.
  static std::size_t room_in_tail(std::size_t size) {
    return size >= width ? width : std::bit_ceil(std::max<std::size_t>(size, 4));
  }
  std::size_t used_in_tail() const { return (size_ - 1) % width + 1; }

  static node_ptr copy_of(const node_ptr& chunk, std::size_t used, std::size_t room) {
    auto copy = std::make_shared<leaf>(room);
    std::copy_n(static_cast<const T*>(chunk.get()), used, copy.get());
    return copy;
  }

  static T* elements_of_own(const node_ptr& chunk) {
    // As in `unshare`.
    std::atomic_thread_fence(std::memory_order_acquire);
    return static_cast<T*>(chunk.get());
  }

  bool in_tail(std::size_t index) const { return index / width == (size_ - 1) / width; }

  /// Null unless the whole run is in the tree.
  const void* branch_of_run(std::size_t number) const {
    static_assert(run_length == width * width);
    if ((number + 1) * run_length >= size_) {
      return nullptr;
    }
    const void* node = root_.get();
    for (auto shift = shift_; shift > bits; shift -= bits) {
      node = (*static_cast<const branch*>(node))[(number * run_length >> shift) % width].get();
    }
    return node;
  }

  node_ptr& slot_of(std::size_t index) {
    auto* slot = &root_;
    for (auto shift = shift_; shift > 0; shift -= bits) {
      slot = &unshare<branch>(*slot)[(index >> shift) % width];
    }
    return *slot;
  }

  node_ptr root_;
  /// The last chunk stays outside the tree, so that appending copies no branches.
  node_ptr tail_;
  std::uint32_t size_ = 0;
  unsigned shift_ = 0;
};

} // namespace memactor::detail
