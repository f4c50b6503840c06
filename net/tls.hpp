#pragma once

#include <memactor/result.hpp>

namespace boost::asio::ssl {
class context;
}

namespace memactor::net {

/// A certificate and its key, loaded and checked once.
class tls_identity {
public:
  /// With `authority`, each peer must show a certificate that it signed, and so must this one be.
  static result<tls_identity> load(const std::string& certificate, const std::string& key,
                                   const std::optional<std::string>& authority = {});

  /// Whether the certificate is for this name or number.
  bool covers(const std::string& host) const;

  boost::asio::ssl::context& context() const { return *context_; }

private:
  std::shared_ptr<boost::asio::ssl::context> context_;
};

} // namespace memactor::net
