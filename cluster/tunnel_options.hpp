#pragma once

#include "net/tls.hpp"

#include "core/base/log.hpp"
#include <memactor/config.hpp>

namespace memactor::detail {

/// Raise this when nodes of two versions would misunderstand each other.
inline constexpr std::uint64_t link_protocol = 1;

struct tunnel_options {
  /// Loads and checks the certificate files.
  explicit tunnel_options(const cluster_config& settings, log_sink sink = {});

  std::optional<net::tls_identity> tls;
  /// A tunnel that carries nothing for this long, not even a heartbeat, is dead.
  double silence_seconds;
  log_sink log{};
};

} // namespace memactor::detail
