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
};

/// Serves until SIGINT or SIGTERM.
int run_serve(const runtime& memory, serve_options options, output_style style);

} // namespace memactor::frontend
