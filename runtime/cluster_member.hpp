#pragma once

#include "runtime/backend.hpp"

namespace memactor::detail {

class bank_ownership;
class log_store;

/// What makes a runtime one node of a cluster: its lease, its port, and its links to the others.
class cluster_member {
public:
  virtual ~cluster_member() = default;

  virtual bank_ownership& ownership() = 0;
  /// From now on it takes its peers' calls.
  virtual void open() = 0;
  /// Hands its banks on, and takes no more calls from peers.
  virtual void drain() = 0;

  /// Fills in what only a node has.
  virtual void describe(load_reply& load) const = 0;
  virtual health_check check_links() const = 0;
  virtual std::optional<error> reload_certificates() = 0;

  virtual bool owned_elsewhere(std::string_view bank) const = 0;
  /// Gives nothing if this node should serve the call: it owns the bank, or cannot reach the owner.
  /// Serving another's bank is as safe as any two processes on one store.
  virtual void forward(const operation_call& call, deadline until,
                       std::function<void(std::optional<result<untyped>>)> done) = 0;
};

/// Checks the settings, listens and joins. Peers' calls go to `local`. `cluster/` defines it.
std::unique_ptr<cluster_member> join_cluster(backend& local, log_store& store);

/// Whether the files of `settings.certificates` can be used, and will be for a while yet.
health_check check_certificates(const cluster_config& settings);

} // namespace memactor::detail
