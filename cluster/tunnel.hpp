#pragma once

// The connection beneath a link. TLS ends here and not in CAF, whose own module checks no names and
// spins on a silent peer. CAF gets one end of a socket pair, once the peer has proved itself.

#include "cluster/tunnel_options.hpp"
#include "net/stream.hpp"

#include <boost/asio/local/stream_protocol.hpp>

namespace memactor::detail {

/// For one event loop's thread. A `shared_ptr` must own it.
class tunnel : public std::enable_shared_from_this<tunnel> {
public:
  tunnel(net::stream_ptr peer, tunnel_options options);

  /// Shakes hands as the server, or with `server_name` as a client, and returns the id that the
  /// peer gave. Fails with `unavailable`, or with `invalid_argument` for another protocol.
  net::awaitable<std::string> greet(std::optional<std::string> server_name, std::string own_id);

  /// Makes the socket pair, and gives the descriptor of CAF's end, which the caller must close.
  int open_inner_end();

  /// Carries bytes both ways until either side ends, or the peer falls silent.
  net::awaitable<void> relay();

  void close();

  /// When the peer last sent anything. Any thread may ask.
  net::deadline last_heard() const { return last_heard_; }

private:
  net::awaitable<std::string> read_greeting();
  net::awaitable<void> carry_in();
  static net::awaitable<void> carry_out(std::shared_ptr<tunnel> self);

  const net::stream_ptr peer_;
  const tunnel_options options_;
  boost::asio::local::stream_protocol::socket inner_;
  std::atomic<net::deadline> last_heard_ = net::deadline::clock::now();
};

} // namespace memactor::detail
