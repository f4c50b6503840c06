#pragma once

#include "core/base/shared_vector.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

namespace memactor::detail {

/// A hash map whose copies cost nothing, and share every bucket that neither side changes.
template <class Key, class Value, class Hash = std::hash<Key>>
class shared_map {
public:
  const Value* find(const Key& key) const {
    const auto* at = root_.get();
    for (auto hash = Hash()(key); at != nullptr && !at->children.empty(); hash /= width) {
      at = at->children[hash % width].get();
    }
    if (at == nullptr) {
      return nullptr;
    }
    const auto found = std::ranges::find(at->pairs, key, &pair::first);
    return found == at->pairs.end() ? nullptr : &found->second;
  }

  /// A default value for a key that is absent.
  const Value& operator[](const Key& key) const {
    static const Value none{};
    const auto* found = find(key);
    return found != nullptr ? *found : none;
  }

  /// Adds the key if it is absent. The reference is good until this map is next changed or copied.
  Value& edit(const Key& key) {
    auto& pairs = bucket_of(key);
    const auto found = std::ranges::find(pairs, key, &pair::first);
    return found != pairs.end() ? found->second : pairs.emplace_back(key, Value{}).second;
  }

  void erase(const Key& key) {
    std::erase_if(bucket_of(key), [&](const pair& each) { return each.first == key; });
  }

  /// Calls `visit(key, value)` in no particular order.
  void for_each(const std::function<void(const Key&, const Value&)>& visit) const {
    visit_below(root_.get(), visit);
  }

private:
  static constexpr std::size_t width = 16;
  static constexpr unsigned bits = 4;
  static constexpr std::size_t max_bucket = 12;
  using pair = std::pair<Key, Value>;

  /// Either a bucket or a branch.
  struct node {
    std::vector<pair> pairs;
    std::vector<std::shared_ptr<node>> children;
  };

  std::vector<pair>& bucket_of(const Key& key) {
    const std::uint64_t hash = Hash()(key);
    auto* at = &unshare<node>(root_);
    for (unsigned shift = 0; shift < 64; shift += bits) {
      if (at->pairs.size() >= max_bucket) {
        at->children.resize(width);
        for (auto& each : std::exchange(at->pairs, {})) {
          unshare<node>(at->children[(Hash()(each.first) >> shift) % width])
              .pairs.push_back(std::move(each));
        }
      }
      if (at->children.empty()) {
        break;
      }
      at = &unshare<node>(at->children[(hash >> shift) % width]);
    }
    return at->pairs;
  }

  static void visit_below(const node* at,
                          const std::function<void(const Key&, const Value&)>& visit) {
    if (at != nullptr) {
      for (const auto& [key, value] : at->pairs) {
        visit(key, value);
      }
      for (const auto& child : at->children) {
        visit_below(child.get(), visit);
      }
    }
  }

  std::shared_ptr<node> root_;
};

} // namespace memactor::detail
