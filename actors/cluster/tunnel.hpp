#pragma once

// The connection beneath a link. TLS ends here and not in CAF, whose own module checks no names and
// spins on a silent peer. CAF gets one end of a socket pair, once the peer has proved itself.

#include "net/stream.hpp"

#include <memactor/config.hpp>

namespace memactor::detail {

/// Raise this when nodes of two versions would misunderstand each other.
inline constexpr std::uint64_t link_protocol = 1;

struct tunnel_options {
  /// Loads and checks the certificate files.
  explicit tunnel_options(const cluster_config& settings);

  std::optional<net::tls_identity> tls;
  /// A tunnel that carries nothing for this long, not even a heartbeat, is dead.
  double silence_seconds;
};

/// Shakes hands as the server, or with `server_name` as a client, and returns the id that the peer
/// gave. Fails with `unavailable`, or with `invalid_argument` for another protocol.
std::string greet(net::stream& peer, const tunnel_options& options,
                  const std::optional<std::string>& server_name, std::string_view own_id);

std::pair<net::socket, net::socket> socket_pair();

/// Carries bytes both ways until either side ends, or the peer falls silent.
void relay(net::stream& peer, net::stream& inner, const tunnel_options& options);

} // namespace memactor::detail
