#pragma once

// How the nodes that share a store find each other. Every method may be called from any thread, and
// fails by throwing `failure`.

#include "core/base/crypto.hpp"
#include "core/base/time.hpp"

#include <span>

namespace memactor::detail {

struct node_row {
  std::uint64_t id = 0;
  /// Where its peers reach it.
  std::string address{};
  std::uint64_t protocol = 0;
  bool draining = false;
  timestamp started_at{};
  /// By the store's clock.
  double lease_seconds_left = 0;

  bool takes_banks() const { return lease_seconds_left > 0 && !draining; }
};

struct bank_placement {
  std::uint64_t position = 0;
  std::string name;
  /// 0 if no node takes banks.
  std::uint64_t node = 0;
  /// How many times its writes have passed to another node.
  std::uint64_t epoch = 0;
};

class node_registry {
public:
  virtual ~node_registry() = default;

  /// Replaces any earlier node at its address.
  virtual void join(const node_row& self, double lease_seconds) = 0;
  /// Gives all nodes as they then stand.
  virtual std::vector<node_row> renew(const node_row& self, double lease_seconds) = 0;
  virtual void leave(std::uint64_t node) = 0;
  virtual std::vector<node_row> nodes() = 0;

  /// The named banks after `position`.
  virtual std::vector<bank_placement> placements(std::uint64_t position, std::size_t limit) = 0;
  /// Pairs of a node and how many banks it owns.
  virtual std::vector<std::pair<std::uint64_t, std::uint64_t>> shares() = 0;

  /// The owner that the store would choose from these nodes, without asking it. Null if none takes
  /// banks. The choice is by rendezvous hashing, so a node that comes or goes moves only its share.
  virtual const node_row* owner_among(std::span<const node_row> nodes,
                                      std::string_view bank) const = 0;
};

} // namespace memactor::detail
