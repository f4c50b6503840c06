#pragma once

#include "net/socket.hpp"

#include <memory>
#include <span>

struct ssl_st;
struct ssl_ctx_st;

namespace memactor::net {

/// A certificate and its key, loaded and checked once.
class tls_identity {
public:
  /// With `authority`, each peer must show a certificate that it signed, and so must this one be.
  static result<tls_identity> load(const std::string& certificate, const std::string& key,
                                   const std::optional<std::string>& authority = {});

  /// Whether the certificate is for this name or number.
  bool covers(const std::string& host) const;

private:
  friend class stream;
  std::shared_ptr<ssl_ctx_st> context_;
};

/// One connection, plain or TLS, for one thread at a time.
class stream {
public:
  explicit stream(socket connected) : socket_(std::move(connected)) {}

  /// As the server, or with `server_name` as a client that checks that name. It blocks SIGPIPE for
  /// the calling thread, since OpenSSL's writes would raise it.
  std::optional<error> secure(const tls_identity& own,
                              const std::optional<std::string>& server_name, deadline until);

  /// 0 once the connection has ended. Nothing at the deadline.
  std::optional<std::size_t> read_some(std::span<char> into, deadline until);
  std::optional<std::size_t> write_some(std::string_view bytes, deadline until);
  /// False if the connection ended, or the deadline came first.
  bool write(std::string_view bytes, deadline until);

  /// Ends the writing half, then discards what arrives. Closing over unread bytes would reset the
  /// connection, and the peer could lose the last reply.
  void linger(deadline until);

  const socket& raw() const { return socket_; }

private:
  /// Repeats a call while it would block. Gives its result, 0 at the end, nothing at the deadline.
  std::optional<std::size_t> persist(short events, deadline until,
                                     const std::function<long()>& call);

  socket socket_;
  std::shared_ptr<ssl_st> tls_;
};

} // namespace memactor::net
