#include "net/stream.hpp"

#include <array>

namespace memactor::net {

namespace {

/// A cancellation misses an operation that is between two of its steps, so it is repeated.
constexpr std::chrono::milliseconds cancel_interval(50);

} // namespace

stream::stream(tcp::socket connected)
    : socket_(std::move(connected)), timer_(socket_.get_executor()) {}

void stream::expires_at(deadline until) {
  expired_ = false;
  cancel_at(until);
}

void stream::cancel_at(deadline when) {
  if (!socket_.is_open()) {
    return;
  }
  timer_.expires_at(when);
  timer_.async_wait([weak = weak_from_this(), when](io_error problem) {
    const auto self = weak.lock();
    if (problem || !self || self->timer_.expiry() != when) {
      return;
    }
    self->expired_ = true;
    std::ignore = self->socket_.cancel(problem);
    self->cancel_at(deadline::clock::now() + cancel_interval);
  });
}

awaitable<std::optional<error>> stream::secure(tls_identity own,
                                               std::optional<std::string> server_name) {
  tls_ = std::make_unique<asio::ssl::stream<tcp::socket&>>(socket_, *own.context());
  auto side = asio::ssl::stream_base::server;
  if (server_name) {
    side = asio::ssl::stream_base::client;
    SSL_set1_host(tls_->native_handle(), server_name->c_str());
  }
  io_error problem;
  co_await tls_->async_handshake(side, into(problem));
  if (!problem) {
    co_return std::nullopt;
  }
  std::string cause = "the connection ended or timed out";
  if (const auto verdict = SSL_get_verify_result(tls_->native_handle()); verdict != X509_V_OK) {
    cause = X509_verify_cert_error_string(verdict);
  } else if (problem.category() == asio::error::get_ssl_category()) {
    cause = problem.message();
  }
  co_return error{error_code::unavailable, "TLS failed: " + cause};
}

awaitable<void> stream::linger(deadline until) {
  io_error problem;
  expires_at(until);
  if (tls_) {
    // This sends TLS's farewell without waiting for the peer's.
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
    co_await tls_->async_shutdown(into(problem));
  }
  std::ignore = socket_.shutdown(tcp::socket::shutdown_send, problem);
  std::vector<char> discarded(16384);
  while (!problem && deadline::clock::now() < until) {
    co_await socket_.async_read_some(asio::buffer(discarded), into(problem));
  }
}

void stream::close() {
  io_error ignored;
  std::ignore = socket_.close(ignored);
  timer_.cancel();
}

} // namespace memactor::net
