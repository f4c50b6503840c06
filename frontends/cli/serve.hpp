#pragma once

#include "frontends/cli/terminal.hpp"
#include "frontends/http/routes.hpp"

namespace memactor::frontend {

struct serve_options {
  std::string listen = "127.0.0.1:7411";
  bool no_auth = false;
  std::optional<std::string> tls_certificate{};
  std::optional<std::string> tls_key{};
  web_limits limits{};
  route_options routes{};
  double drain_seconds = 30;
  bool open_browser = false;
  /// As `viz` is. It keeps no reserve on the disk.
  bool is_for_one_person = false;
  log_options log{};
  /// How long to wait at the start for a database that is away.
  double store_wait_seconds = 300;
};

/// Serves until SIGINT or SIGTERM. SIGHUP reloads the certificates and reopens the log.
int run_serve(config settings, serve_options options, output_style style);

} // namespace memactor::frontend
