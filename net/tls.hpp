#pragma once

#include <memactor/result.hpp>

#include <memory>

namespace boost::asio::ssl {
class context;
}

namespace memactor::net {

/// A certificate and its key, loaded and checked. Copies share them. Thread-safe.
class tls_identity {
public:
  /// An operator is warned when a certificate has less time left than this.
  static constexpr double warning_seconds = 14 * 86'400;

  /// With `authority`, each peer must show a certificate that it signed, and so must this one be.
  static result<tls_identity> load(const std::string& certificate, const std::string& key,
                                   const std::optional<std::string>& authority = {});

  /// Reads the same files again, for later handshakes. After a failure the old ones stay. With
  /// `host`, the new certificate must be for that.
  std::optional<error> reload(const std::optional<std::string>& host = {}) const;

  /// Whether the certificate is for this name or number.
  bool covers(const std::string& host) const;
  /// Below 0 once it has expired.
  double seconds_left() const;
  /// Nothing while its end is far off.
  std::optional<std::string> expiry_warning() const;

  std::shared_ptr<boost::asio::ssl::context> context() const;

private:
  struct state;
  std::shared_ptr<state> state_;
};

} // namespace memactor::net
