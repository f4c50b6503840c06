#pragma once

#include "actors/cluster/link_system.hpp"
#include "actors/cluster/tunnel.hpp"

#include <list>
#include <mutex>
#include <thread>

namespace memactor::detail {

/// Accepts links, and hands each peer that passes the handshake to CAF.
class link_port {
public:
  link_port(net::listener listener, tunnel_options options, accepting_system::service offered);
  link_port(const link_port&) = delete;
  link_port& operator=(const link_port&) = delete;
  ~link_port();

  bool has_peers();

private:
  struct visitor {
    explicit visitor(net::socket connected) : peer(std::move(connected)) {}

    net::stream peer;
    /// Empty until it has passed the handshake.
    std::string id;
    bool done = false;
    std::jthread thread;
  };

  void accept_all();
  void serve(visitor& arrived);

  const net::listener listener_;
  const tunnel_options options_;
  std::optional<accepting_system> system_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  /// Oldest first.
  std::list<visitor> visitors_;
  std::thread acceptor_;
};

} // namespace memactor::detail
