#pragma once

#include "frontends/http/message.hpp"
#include "net/stream.hpp"

#include <atomic>

namespace memactor::frontend {

struct web_limits {
  std::size_t connections = 256;
  std::size_t body_bytes = 64U << 20U;
  /// Of all the bodies being read or served at once.
  std::size_t buffered_bytes = 256U << 20U;
  /// For a handshake or a request's head. A body or a reply gets this, and a second for each 64
  /// KiB.
  double client_seconds = 10;
};

/// What all of a server's connections share.
struct web_site {
  std::function<web_action(const web_request& head)> route;
  web_limits limits{};
  std::optional<net::tls_identity> tls{};
  std::atomic<bool> stopping = false;
  std::atomic<std::size_t> buffered_bytes = 0;
  std::atomic<std::size_t> connections = 0;
};

/// Speaks HTTP/1.1 to one client, on the thread that calls `serve`.
class web_connection {
public:
  /// One that is `surplus` answers its first request with 429.
  web_connection(web_site& site, net::socket peer, bool surplus)
      : site_(site), stream_(std::move(peer)), surplus_(surplus) {}

  void serve();

  /// Since when it has been waiting for a request. The far future while it serves one.
  net::deadline idle_since() const { return idle_since_; }
  /// Ends it, from any thread, unless it has begun to serve a request since then.
  bool end_if_idle_since(net::deadline since);
  void end() const { stream_.raw().interrupt(); }

private:
  class exchange;

  web_site& site_;
  net::stream stream_;
  bool surplus_;
  /// Bytes that have arrived and are not parsed yet.
  std::string unread_;
  std::atomic<net::deadline> idle_since_ = net::deadline::clock::now();
};

} // namespace memactor::frontend
