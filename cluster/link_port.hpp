#pragma once

#include "cluster/link_system.hpp"
#include "cluster/tunnel_options.hpp"
#include "net/address.hpp"

namespace memactor::detail {

/// Accepts links on one thread, and hands each peer that passes the handshake to CAF.
class link_port {
public:
  /// Takes the address. Peers wait until `open`.
  link_port(const net::address& wanted, tunnel_options options);
  link_port(const link_port&) = delete;
  link_port& operator=(const link_port&) = delete;
  ~link_port();

  const net::address& bound() const;
  bool on_loopback() const;

  void open(accepting_system::service offered);
  bool has_peers() const;

private:
  class state;
  std::unique_ptr<state> state_;
};

} // namespace memactor::detail
