#pragma once

#include "actors/edge.hpp"

#include <shared_mutex>

namespace memactor::detail {

class link_port;
class membership;
class peer_set;

/// What makes a runtime one node of a cluster: its lease, its port, and its links to the others.
class cluster_node {
public:
  /// Checks the settings, listens and joins. Peers' calls go to `local` once `open` is called.
  cluster_node(backend& local, log_store& store);
  cluster_node(const cluster_node&) = delete;
  cluster_node& operator=(const cluster_node&) = delete;
  ~cluster_node();

  membership& members() { return *members_; }
  void open();
  /// Hands its banks on, and takes no more calls from peers.
  void drain();

  /// Gives nothing if this node should serve the call: it owns the bank, or cannot reach the owner.
  /// Serving another's bank is as safe as any two processes on one store.
  void forward(const edge_call& call, deadline until,
               std::function<void(std::optional<result<parcel>>)> done);
  bool owned_elsewhere(std::string_view bank) const;

private:
  void take_call(const std::string& op, const std::string& request,
                 const std::function<void(std::string)>& reply);

  backend& local_;
  std::shared_mutex taking_;
  bool takes_calls_ = false;
  std::unique_ptr<peer_set> peers_;
  std::unique_ptr<link_port> port_;
  std::unique_ptr<membership> members_;
};

} // namespace memactor::detail
