#include "net/tls.hpp"

#include "net/address.hpp"

#include <boost/asio/ssl/context.hpp>
#include <fmt/core.h>
#include <mutex>
#include <openssl/x509v3.h>

namespace memactor::net {

namespace {

error unusable(std::string_view what, const std::string& path, const std::string& cause) {
  return {error_code::invalid_argument,
          fmt::format("cannot use the {} '{}': {}", what, path, cause)};
}

/// Why the context's own certificate would be refused by its own authority. Empty if it would not.
std::string own_certificate_fault(SSL_CTX* context) {
  const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> check(X509_STORE_CTX_new(),
                                                                              X509_STORE_CTX_free);
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context, static_cast<void*>(&chain));
  X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context),
                      SSL_CTX_get0_certificate(context), chain);
  if (X509_verify_cert(check.get()) == 1) {
    return "";
  }
  return X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get()));
}

using context_ptr = std::shared_ptr<boost::asio::ssl::context>;

bool is_for_host(const context_ptr& held, const std::string& host) {
  auto* own = SSL_CTX_get0_certificate(held->native_handle());
  if (is_ip_number(host)) {
    return X509_check_ip_asc(own, host.c_str(), 0) == 1;
  }
  return X509_check_host(own, host.c_str(), host.size(), 0, nullptr) == 1;
}

result<context_ptr> load_context(const std::string& certificate, const std::string& key,
                                 const std::optional<std::string>& authority) {
  namespace ssl = boost::asio::ssl;
  auto made = std::make_shared<ssl::context>(ssl::context::tls);
  auto& context = *made;
  auto* native = context.native_handle();
  SSL_CTX_set_min_proto_version(native, authority ? TLS1_3_VERSION : TLS1_2_VERSION);
  context.set_options(SSL_OP_NO_RENEGOTIATION);
  // Without this, OpenSSL asks the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(native, [](char*, int, int, void*) { return 0; });

  boost::system::error_code problem;
  if (context.use_certificate_chain_file(certificate, problem)) {
    return unusable("certificate", certificate, problem.message());
  }
  if (context.use_private_key_file(key, ssl::context::pem, problem)) {
    return unusable("key", key, problem.message());
  }
  if (SSL_CTX_check_private_key(native) != 1) {
    return unusable("key", key, "it is not the certificate's");
  }
  if (!authority) {
    return made;
  }
  if (context.load_verify_file(*authority, problem)) {
    return unusable("authority", *authority, problem.message());
  }
  if (const auto fault = own_certificate_fault(native); !fault.empty()) {
    return unusable("certificate", certificate, fault);
  }
  context.set_verify_mode(ssl::verify_peer | ssl::verify_fail_if_no_peer_cert);
  SSL_CTX_set_num_tickets(native, 0);
  return made;
}

} // namespace

struct tls_identity::state {
  std::string certificate;
  std::string key;
  std::optional<std::string> authority;
  std::mutex mutex;
  context_ptr context;
};

result<tls_identity> tls_identity::load(const std::string& certificate, const std::string& key,
                                        const std::optional<std::string>& authority) {
  tls_identity made;
  made.state_ = std::make_shared<state>(certificate, key, authority);
  if (auto problem = made.reload()) {
    return *std::move(problem);
  }
  return made;
}

std::optional<error> tls_identity::reload(const std::optional<std::string>& host) const {
  const auto loaded = load_context(state_->certificate, state_->key, state_->authority);
  if (!loaded) {
    return loaded.error();
  }
  if (host && !is_for_host(*loaded, *host)) {
    return unusable("certificate", state_->certificate, "it is not for " + *host);
  }
  const std::scoped_lock lock(state_->mutex);
  state_->context = *loaded;
  return std::nullopt;
}

context_ptr tls_identity::context() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->context;
}

double tls_identity::seconds_left() const {
  const auto held = context();
  int days = 0;
  int seconds = 0;
  ASN1_TIME_diff(&days, &seconds, nullptr,
                 X509_get0_notAfter(SSL_CTX_get0_certificate(held->native_handle())));
  return days * 86'400.0 + seconds;
}

std::optional<std::string> tls_identity::expiry_warning() const {
  const auto left = seconds_left();
  if (left >= warning_seconds) {
    return std::nullopt;
  }
  return left < 0 ? "has expired" : fmt::format("expires in {:.0f} hours", left / 3600);
}

bool tls_identity::covers(const std::string& host) const { return is_for_host(context(), host); }

} // namespace memactor::net
