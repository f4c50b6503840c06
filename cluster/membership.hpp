#pragma once

#include "actors/support/services.hpp"
#include "persistence/node_registry.hpp"

#include "core/base/log.hpp"
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace memactor::detail {

/// Keeps this node's lease, and its picture of the others. The picture only routes work: the store
/// decides each append by itself. Thread-safe.
class membership final : public bank_ownership {
public:
  /// Joins at once. `on_renewal` gets the other live nodes' addresses, each time that it looks.
  membership(node_registry& registry, node_row self, double lease_seconds, log_sink log,
             std::function<void(const std::vector<std::string>&)> on_renewal);
  membership(const membership&) = delete;
  membership& operator=(const membership&) = delete;
  ~membership() override;

  std::uint64_t node_id() const override { return id_; }
  bool owns(std::string_view bank) const override;
  /// The address of the bank's owner, unless that is this node or there is none.
  std::optional<std::string> other_owner(std::string_view bank) const;
  /// How long it waits between renewals.
  double pause_seconds() const;
  /// Those of the nodes that take banks.
  std::vector<std::string> addresses() const;

  /// Those of the other nodes whose lease is live.
  std::vector<std::string> others() const;
  double lease_seconds_left() const;

  void look_again() override;
  /// Extends the lease and reads the nodes, at once.
  void renew();
  /// Gives its banks to the others.
  void drain();

private:
  std::shared_ptr<const std::vector<node_row>> picture() const;
  void log_changes(const std::vector<node_row>& before, const std::vector<node_row>& after) const;

  node_registry& registry_;
  const std::uint64_t id_;
  const double lease_seconds_;
  const log_sink log_;
  const std::function<void(const std::vector<std::string>&)> on_renewal_;
  /// Held throughout a renewal, and guards the next two.
  std::mutex renewing_;
  node_row self_;
  std::atomic<deadline> lease_ends_{};
  mutable std::mutex mutex_;
  std::condition_variable woken_;
  std::shared_ptr<const std::vector<node_row>> nodes_ = std::make_shared<std::vector<node_row>>();
  bool doubted_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

} // namespace memactor::detail
