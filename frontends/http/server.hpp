#pragma once

#include "frontends/http/site.hpp"
#include "net/address.hpp"

namespace memactor::frontend {

/// Serves every connection from one thread, with a fixed number of workers for what would hold that
/// thread up.
class web_server {
public:
  /// Takes the address. Throws `failure`.
  web_server(web_site& site, const net::address& wanted);
  ~web_server();

  const net::address& bound() const;
  bool on_loopback() const;

  /// Serves on the calling thread until `should_stop` holds. It then stops listening, and lets the
  /// requests under way finish for up to `drain_seconds`.
  void run(std::function<bool()> should_stop, double drain_seconds);

private:
  class state;
  std::unique_ptr<state> state_;
};

} // namespace memactor::frontend
