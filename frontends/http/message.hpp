#pragma once

// Requests and replies, apart from how they travel.

#include <memactor/result.hpp>

#include <boost/json/value.hpp>

#include <map>
#include <optional>
#include <stop_token>

namespace memactor::frontend {

struct web_request {
  std::string method;
  std::string path;
  /// Decoded.
  std::map<std::string, std::string> query;
  /// By lower-case name. Repeats are joined with commas.
  std::map<std::string, std::string, std::less<>> headers;
  std::string body;
  /// Stops when the client has left.
  std::stop_token abandoned{};
  /// For a call that goes on to wait for news: lets its token's next call begin.
  std::function<void()> end_turn = [] {};

  std::optional<std::string> header(std::string_view name) const {
    const auto found = headers.find(name);
    return found != headers.end() ? std::optional(found->second) : std::nullopt;
  }
};

/// An empty part ends the reply.
using part_handler = std::function<void(std::string part)>;

/// The source of an endless reply. Thread-safe.
class reply_stream {
public:
  virtual ~reply_stream() = default;
  /// Calls `done` once, on any thread, when there is more to send.
  virtual void next(part_handler done) = 0;
  /// Makes the part that is awaited, or the next one, the last.
  virtual void cancel() = 0;
};

struct web_reply {
  unsigned status = 200;
  std::string content_type{};
  std::string body{};
  std::vector<std::pair<std::string, std::string>> headers{};
  /// In place of a body. The connection ends with it.
  std::shared_ptr<reply_stream> stream{};
  /// It answers a read, so an error may take its place if there is no room to hold it.
  bool can_be_asked_again = false;
};

web_reply json_reply(unsigned status, const boost::json::value& body);

/// The error's envelope, under the status that suits its code unless another is given.
web_reply error_reply(const error& cause, unsigned status = 0);

using reply_handler = std::function<void(web_reply)>;

/// How long work may hold its thread. That decides which threads run it.
enum class blocking : std::uint8_t { never, briefly, for_a_call };

/// Whose a request is, for sharing the server.
struct web_tenant {
  /// Empty for the token that the server was started with.
  std::string token_id{};
  /// The owner may take all that there is.
  bool is_agent = false;
  /// 0 for no limit.
  std::uint64_t requests_per_minute = 0;
};

/// What to do with a request once its body has been read.
struct web_work {
  /// Either throws, or calls `done` once, on any thread. The request and this work itself live
  /// only until that call.
  std::function<void(const web_request&, reply_handler done)> start;
  blocking blocks = blocking::never;
  /// Absent for what no tenant may hold up.
  std::optional<web_tenant> tenant{};
};

/// What a request's head leads to. A reply here leaves a large body unread.
using web_action = std::variant<web_reply, web_work>;
using action_handler = std::function<void(web_action)>;

} // namespace memactor::frontend
