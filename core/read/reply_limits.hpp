// Keeping a reply within `limits.reply_bytes`.
#pragma once

#include "memactor/call.hpp"
#include "memactor/config.hpp"
#include <algorithm>

namespace memactor::detail {

/// A reply is also no larger than a request may be, so that what was read can be written.
inline std::uint64_t max_reply_bytes(const config& settings) {
  return std::min(settings.limits.reply_bytes, settings.limits.request_bytes);
}

/// Ends a page by count, or by bytes.
class page_meter {
public:
  page_meter(const page_options& page, const config& settings)
      : room_(page.limit), max_bytes_(max_reply_bytes(settings)) {}

  bool full() const { return room_ == 0 || bytes_ >= max_bytes_; }
  void add(std::size_t bytes) {
    --room_;
    bytes_ += bytes;
  }

private:
  std::uint64_t room_;
  std::uint64_t max_bytes_;
  std::uint64_t bytes_ = 0;
};

/// Cuts the lists of ids in one reply, which share its room in the order that they are given.
class id_meter {
public:
  explicit id_meter(const config& settings) : room_(max_reply_bytes(settings)) {}

  void cut(std::vector<std::string>& ids) {
    std::size_t kept = 0;
    while (kept < ids.size() && ids[kept].size() <= room_) {
      room_ -= ids[kept++].size();
    }
    if (kept < ids.size()) {
      ids.resize(kept);
      truncated_ = true;
    }
  }

  /// For the reply's field of this name.
  std::optional<bool> truncated() const { return truncated_; }

private:
  std::uint64_t room_;
  std::optional<bool> truncated_;
};

inline std::size_t bytes_of_ids(const std::vector<std::string>& ids) {
  std::size_t bytes = 0;
  for (const auto& id : ids) {
    bytes += id.size();
  }
  return bytes;
}

} // namespace memactor::detail
