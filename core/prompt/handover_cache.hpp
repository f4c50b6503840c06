#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace memactor::detail {

/// The hand-overs of recent prompts, each of which is the same from one cut to the next. They hold
/// stored text, so every erasure must `clear` it. Thread-safe.
class handover_cache {
public:
  /// `key` must stand for all that the text depends on. `write` gives nothing if a source is gone.
  std::optional<std::string> get(std::uint64_t key,
                                 const std::function<std::optional<std::string>()>& write) {
    std::unique_lock lock(mutex_);
    if (const auto found = texts_.find(key); found != texts_.end()) {
      return found->second;
    }
    const auto epoch = epoch_;
    lock.unlock();
    auto text = write();
    lock.lock();
    if (text && epoch == epoch_) {
      if (bytes_ > max_bytes) {
        texts_.clear();
        bytes_ = 0;
      }
      bytes_ += text->size() + bytes_per_entry;
      texts_.emplace(key, *text);
    }
    return text;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    ++epoch_;
    texts_.clear();
    bytes_ = 0;
  }

private:
  /// Past this it starts empty, which costs each live session one rewrite.
  static constexpr std::size_t max_bytes = 8U << 20U;
  static constexpr std::size_t bytes_per_entry = 100;

  std::mutex mutex_;
  std::unordered_map<std::uint64_t, std::string> texts_;
  std::size_t bytes_ = 0;
  /// Rises with each erasure, so that a text written during one is not kept.
  std::uint64_t epoch_ = 0;
};

} // namespace memactor::detail
