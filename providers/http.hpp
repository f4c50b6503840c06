#pragma once

#include "core/base/time.hpp"

#include <functional>

namespace memactor::detail {

struct http_request {
  std::string url;
  std::vector<std::string> headers{};
  /// JSON to post. Without it, the request is a GET.
  std::optional<std::string> body{};
  /// Authorities to trust in place of the system's.
  std::optional<std::string> ca_file{};
  std::size_t max_reply_bytes = 64U << 20U;
  /// If so, it is sent again when a connection that was kept alive ends without a reply. The server
  /// may have acted on it by then.
  bool repeatable = true;
  /// Takes the bytes of a reply with status 200 as they arrive, instead of collecting them.
  std::function<void(std::string_view)> stream{};
  /// A key is not sent on to another host.
  bool follows_redirects = false;
  std::string content_type = "application/json";
};

struct http_reply {
  /// 0 if no whole reply came.
  long status = 0;
  /// Without a status: why not.
  std::string body;
  std::optional<std::chrono::milliseconds> retry_after;
  /// What the header `x-should-retry` says, if anything.
  std::optional<bool> should_retry{};
};

/// Polled while waiting. True abandons the call.
using cancellation = std::function<bool()>;

http_reply send_once(const http_request& request, deadline until, const cancellation& cancelled);

/// Tries again for as long as `is_passing` holds of the last reply, the server does not forbid it
/// and the deadline allows.
http_reply send_with_retries(const http_request& request, std::uint64_t retries,
                             const std::function<bool(const http_reply&)>& is_passing,
                             deadline until, const cancellation& cancelled);

/// For a value in a URL's query, and back.
std::string percent_encoded(std::string_view text);
std::string percent_decoded(std::string_view text);

} // namespace memactor::detail
