#pragma once

#include "frontends/http/connection.hpp"

namespace memactor::frontend {

/// Gives each client a thread until `should_stop` holds. It then stops listening, and lets the
/// requests under way finish for up to `drain_seconds`.
void serve_clients(web_site& site, const net::listener& listener,
                   const std::function<bool()>& should_stop, double drain_seconds);

} // namespace memactor::frontend
