#pragma once

#include "core/base/time.hpp"

#include <functional>

namespace memactor::detail {

struct http_reply {
  /// 0 if no whole reply came.
  long status = 0;
  /// Without a status: why not.
  std::string body;
  std::optional<std::chrono::milliseconds> retry_after;
};

/// Polled while waiting. True abandons the call.
using cancellation = std::function<bool()>;

/// Posts JSON, and tries again after 408, 409, 429, 5xx and broken replies while the deadline
/// allows.
http_reply post_json(const std::string& url, const std::vector<std::string>& headers,
                     const std::string& body, std::uint64_t retries, deadline until,
                     const cancellation& cancelled);

} // namespace memactor::detail
