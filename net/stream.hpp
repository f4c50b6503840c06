#pragma once

#include "net/asio.hpp"
#include "net/tls.hpp"

#include <boost/asio/ssl/stream.hpp>

namespace memactor::net {

/// One connection, plain or TLS, with a deadline. It is an Asio stream, for one event loop's
/// thread, and a `shared_ptr` must own it.
class stream : public std::enable_shared_from_this<stream> {
public:
  using executor_type = tcp::socket::executor_type;

  explicit stream(tcp::socket connected);

  /// From then on, reads and writes fail. Unlike Beast's own stream it stays open, so that a new
  /// deadline lets the peer be told why.
  void expires_at(deadline until);
  bool expired() const { return expired_; }

  /// As the server, or with `server_name` as a client that checks that name.
  awaitable<std::optional<error>> secure(tls_identity own, std::optional<std::string> server_name);

  /// Ends the writing half, then discards what arrives until the deadline. Closing over unread
  /// bytes would reset the connection, and the peer could lose the last reply.
  awaitable<void> linger(deadline until);

  /// Ends every read and write.
  void close();
  bool is_open() const { return socket_.is_open(); }

  executor_type get_executor() { return socket_.get_executor(); }
  tcp::socket& socket() { return socket_; }

  template <class Buffers, class Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    if (tls_) {
      return tls_->async_read_some(buffers, std::forward<Token>(token));
    }
    return socket_.async_read_some(buffers, std::forward<Token>(token));
  }

  template <class Buffers, class Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    if (tls_) {
      return tls_->async_write_some(buffers, std::forward<Token>(token));
    }
    return socket_.async_write_some(buffers, std::forward<Token>(token));
  }

private:
  void cancel_at(deadline when);

  tcp::socket socket_;
  std::unique_ptr<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_;
  bool expired_ = false;
};

using stream_ptr = std::shared_ptr<stream>;

} // namespace memactor::net
