#pragma once

#include "frontends/http/message.hpp"
#include "net/tls.hpp"

#include <atomic>
#include <thread>

namespace memactor::frontend {

struct web_limits {
  std::size_t connections = 256;
  std::size_t body_bytes = 64U << 20U;
  /// Of all the bodies being read or served at once.
  std::size_t buffered_bytes = 256U << 20U;
  /// For a handshake or a request's head. A body or a reply gets this, and a second for each 64
  /// KiB.
  double client_seconds = 10;
  /// How many calls of one token are worked on at once, while another token is active.
  std::size_t calls_per_token = std::size_t{2} * std::max(std::thread::hardware_concurrency(), 2U);
};

/// What all of a server's connections share.
struct web_site {
  /// Called on the server's one thread for sockets, so it must not block.
  std::function<void(const web_request& head, action_handler done)> route;
  web_limits limits{};
  std::optional<net::tls_identity> tls{};
  std::stop_source stopping{};
  std::atomic<std::size_t> buffered_bytes = 0;
  std::atomic<std::size_t> connections = 0;
};

} // namespace memactor::frontend
