#pragma once

// The two ways to get a connection.

#include "net/address.hpp"
#include "net/stream.hpp"

namespace memactor::net {

using endpoints = tcp::resolver::results_type;

/// Blocks, so call it off the event loop.
result<endpoints> resolve(asio::io_context& loop, const address& where);

/// `found` is what `peer` resolved to.
awaitable<result<stream_ptr>> connect(address peer, endpoints found, deadline until);

class listener {
public:
  /// Port 0 takes a free one.
  static result<listener> open(asio::io_context& loop, const address& wanted);

  const address& bound() const { return bound_; }
  bool on_loopback() const { return on_loopback_; }

  /// Null once it is closed.
  awaitable<stream_ptr> accept();
  /// A peer that has connected already, or null.
  stream_ptr accept_waiting();
  void close();

private:
  explicit listener(asio::io_context& loop) : acceptor_(loop) {}

  tcp::acceptor acceptor_;
  address bound_;
  bool on_loopback_ = false;
};

} // namespace memactor::net
