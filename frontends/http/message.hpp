#pragma once

// Requests and replies, apart from how they travel.

#include <memactor/result.hpp>

#include <boost/json/value.hpp>

#include <map>
#include <optional>

namespace memactor::frontend {

struct web_request {
  std::string method;
  std::string path;
  /// Decoded.
  std::map<std::string, std::string> query;
  /// By lower-case name. Repeats are joined with commas.
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;

  std::optional<std::string> header(std::string_view name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? std::optional(found->second) : std::nullopt;
  }
};

/// Sends the next part of an endless reply. False once the client has gone or the server is
/// stopping, which an empty part also finds out.
using part_writer = std::function<bool(std::string_view)>;

struct web_reply {
  unsigned status = 200;
  std::string content_type{};
  std::string body{};
  std::vector<std::pair<std::string, std::string>> headers{};
  /// In place of a body. The connection ends when it returns.
  std::function<void(const part_writer&)> stream{};
};

web_reply json_reply(unsigned status, const boost::json::value& body);

/// The error's envelope, under the status that suits its code unless another is given.
web_reply error_reply(const error& cause, unsigned status = 0);

/// What a request's head leads to: a refusal, or the work to do once its body has been read.
using web_action = std::variant<web_reply, std::function<web_reply(const web_request&)>>;

} // namespace memactor::frontend
