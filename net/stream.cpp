#include "net/stream.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <csignal>

namespace memactor::net {
namespace {

constexpr std::size_t max_transfer_bytes = 1U << 20U;

std::string tls_cause() {
  const auto code = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) {
    return std::generic_category().message(ERR_GET_REASON(code));
  }
  const char* reason = ERR_reason_error_string(code);
  return reason != nullptr ? reason : "the connection ended or timed out";
}

/// Why the context's own certificate would be refused by its own authority. Empty if it would not.
std::string own_certificate_fault(SSL_CTX* context) {
  const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> check(X509_STORE_CTX_new(),
                                                                              X509_STORE_CTX_free);
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context, static_cast<void*>(&chain));
  X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context),
                      SSL_CTX_get0_certificate(context), chain);
  return X509_verify_cert(check.get()) == 1
             ? ""
             : X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get()));
}

} // namespace

result<tls_identity> tls_identity::load(const std::string& certificate, const std::string& key,
                                        const std::optional<std::string>& authority) {
  const auto unusable = [](std::string_view what, const std::string& path,
                           const std::string& cause) {
    return error{error_code::invalid_argument,
                 fmt::format("cannot use the {} '{}': {}", what, path, cause)};
  };
  tls_identity made;
  made.context_.reset(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  auto* context = made.context_.get();
  ERR_clear_error();
  SSL_CTX_set_min_proto_version(context, authority ? TLS1_3_VERSION : TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
  // Without this, OpenSSL asks the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) {
    return unusable("certificate", certificate, tls_cause());
  }
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return unusable("key", key, tls_cause());
  }
  if (authority) {
    if (SSL_CTX_load_verify_file(context, authority->c_str()) != 1) {
      return unusable("authority", *authority, tls_cause());
    }
    if (const auto fault = own_certificate_fault(context); !fault.empty()) {
      return unusable("certificate", certificate, fault);
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    SSL_CTX_set_num_tickets(context, 0);
  }
  return made;
}

bool tls_identity::covers(const std::string& host) const {
  auto* own = SSL_CTX_get0_certificate(context_.get());
  return (is_ip_number(host) ? X509_check_ip_asc(own, host.c_str(), 0)
                             : X509_check_host(own, host.c_str(), host.size(), 0, nullptr)) == 1;
}

std::optional<error> stream::secure(const tls_identity& own,
                                    const std::optional<std::string>& server_name, deadline until) {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  tls_.reset(SSL_new(own.context_.get()), SSL_free);
  auto* tls = tls_.get();
  SSL_set_fd(tls, socket_.descriptor());
  if (server_name) {
    SSL_set_connect_state(tls);
    SSL_set1_host(tls, server_name->c_str());
  } else {
    SSL_set_accept_state(tls);
  }
  if (persist(POLLIN, until, [tls] { return SSL_do_handshake(tls); }).value_or(0) > 0) {
    return std::nullopt;
  }
  const auto verdict = SSL_get_verify_result(tls);
  return error{error_code::unavailable,
               "TLS failed: " +
                   (verdict != X509_V_OK ? X509_verify_cert_error_string(verdict) : tls_cause())};
}

std::optional<std::size_t> stream::persist(short events, deadline until,
                                           const std::function<long()>& call) {
  while (true) {
    if (tls_) {
      ERR_clear_error();
    }
    const auto moved = call();
    if (moved > 0) {
      return moved;
    }
    if (tls_) {
      const int state = SSL_get_error(tls_.get(), static_cast<int>(moved));
      if (state != SSL_ERROR_WANT_READ && state != SSL_ERROR_WANT_WRITE) {
        return 0;
      }
      events = state == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (moved == 0 || (errno != EAGAIN && errno != EINTR)) {
      return 0;
    }
    if (until == deadline() || !socket_.wait(events, until)) {
      return std::nullopt;
    }
  }
}

std::optional<std::size_t> stream::read_some(std::span<char> into, deadline until) {
  const auto size = std::min(into.size(), max_transfer_bytes);
  return persist(POLLIN, until, [&]() -> long {
    return tls_ ? SSL_read(tls_.get(), into.data(), static_cast<int>(size))
                : ::recv(socket_.descriptor(), into.data(), size, 0);
  });
}

std::optional<std::size_t> stream::write_some(std::string_view bytes, deadline until) {
  const auto size = std::min(bytes.size(), max_transfer_bytes);
  return persist(POLLOUT, until, [&]() -> long {
    return tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(size))
                : ::send(socket_.descriptor(), bytes.data(), size, MSG_NOSIGNAL);
  });
}

bool stream::write(std::string_view bytes, deadline until) {
  while (!bytes.empty()) {
    const auto sent = write_some(bytes, until);
    if (sent.value_or(0) == 0) {
      return false;
    }
    bytes.remove_prefix(*sent);
  }
  return true;
}

void stream::linger(deadline until) {
  if (tls_ && SSL_is_init_finished(tls_.get()) == 1) {
    SSL_shutdown(tls_.get());
  }
  tls_.reset();
  ::shutdown(socket_.descriptor(), SHUT_WR);
  std::array<char, 16384> discarded{};
  while (deadline::clock::now() < until && read_some(discarded, until).value_or(0) > 0) {
  }
}

} // namespace memactor::net
