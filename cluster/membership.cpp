#include "cluster/membership.hpp"

#include "core/base/failure.hpp"

namespace memactor::detail {
namespace {

constexpr double renewals_per_lease = 5;
constexpr double max_renewal_seconds = 1;

} // namespace

membership::membership(node_registry& registry, node_row self, double lease_seconds, log_sink log,
                       std::function<void(const std::vector<std::string>&)> on_renewal)
    : registry_(registry), id_(self.id), lease_seconds_(lease_seconds), log_(std::move(log)),
      on_renewal_(std::move(on_renewal)), self_(std::move(self)) {
  for (const auto& other : registry_.nodes()) {
    if (other.lease_seconds_left > 0 && other.address != self_.address &&
        other.protocol != self_.protocol) {
      invalid("the node at {} speaks link protocol {}, and this version of memactor speaks {}; "
              "to upgrade, stop all the old nodes, and then start the new ones",
              other.address, other.protocol, self_.protocol);
    }
  }
  registry_.join(self_, lease_seconds_);
  renew();
  thread_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    for (; !stopping_; lock.lock()) {
      woken_.wait_until(lock, after_seconds(pause_seconds()),
                        [this] { return stopping_ || doubted_; });
      doubted_ = false;
      const bool stopping = stopping_;
      lock.unlock();
      if (!stopping) {
        renew();
      }
    }
  });
}

membership::~membership() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
  // If the store is away, the lease lapses by itself.
  static_cast<void>(attempt([&] { registry_.leave(id_); }));
}

double membership::pause_seconds() const {
  return std::min(lease_seconds_ / renewals_per_lease, max_renewal_seconds);
}

void membership::renew() {
  const std::scoped_lock renewing(renewing_);
  const auto ends = after_seconds(lease_seconds_);
  auto seen = attempt([&] { return registry_.renew(self_, lease_seconds_); });
  if (seen) {
    lease_ends_ = ends;
  } else {
    log_event(log_, log_level::warning, "renewal_failed", {{"reason", seen.error().message}});
  }
  auto nodes = seen ? *std::move(seen) : *picture();
  // Cut off from the store, it goes on forwarding to the nodes that it last knew.
  std::erase_if(nodes, [&](const node_row& each) {
    return each.lease_seconds_left <= 0 ||
           (each.id == id_ && deadline::clock::now() >= lease_ends_.load());
  });
  log_changes(*picture(), nodes);
  std::vector<std::string> others;
  for (const auto& each : nodes) {
    if (each.address != self_.address) {
      others.push_back(each.address);
    }
  }
  {
    const std::scoped_lock lock(mutex_);
    nodes_ = std::make_shared<std::vector<node_row>>(std::move(nodes));
  }
  on_renewal_(others);
}

void membership::log_changes(const std::vector<node_row>& before,
                             const std::vector<node_row>& after) const {
  const auto takes_banks_in = [](const std::vector<node_row>& nodes, std::uint64_t id) {
    const auto found = std::ranges::find(nodes, id, &node_row::id);
    return found != nodes.end() && found->takes_banks();
  };
  for (const auto& node : after) {
    if (node.takes_banks() && !takes_banks_in(before, node.id)) {
      log_event(log_, log_level::info, node.id == id_ ? "lease_taken" : "node_joined",
                {{"address", node.address}});
    }
  }
  for (const auto& node : before) {
    if (!node.takes_banks() || takes_banks_in(after, node.id)) {
      continue;
    }
    if (std::ranges::count(after, node.id, &node_row::id) != 0) {
      log_event(log_, log_level::info, "node_draining", {{"address", node.address}});
    } else {
      log_event(log_, log_level::warning, node.id == id_ ? "lease_lost" : "failover",
                {{"address", node.address}});
    }
  }
}

std::vector<std::string> membership::others() const {
  std::vector<std::string> all;
  for (const auto nodes = picture(); const auto& each : *nodes) {
    if (each.id != id_) {
      all.push_back(each.address);
    }
  }
  return all;
}

double membership::lease_seconds_left() const {
  return std::max(
      std::chrono::duration<double>(lease_ends_.load() - deadline::clock::now()).count(), 0.0);
}

std::shared_ptr<const std::vector<node_row>> membership::picture() const {
  const std::scoped_lock lock(mutex_);
  return nodes_;
}

bool membership::owns(std::string_view bank) const {
  const auto nodes = picture();
  const auto* owner = registry_.owner_among(*nodes, bank);
  return owner != nullptr && owner->id == id_;
}

std::optional<std::string> membership::other_owner(std::string_view bank) const {
  const auto nodes = picture();
  const auto* owner = registry_.owner_among(*nodes, bank);
  return owner != nullptr && owner->id != id_ ? std::optional(owner->address) : std::nullopt;
}

std::vector<std::string> membership::addresses() const {
  const auto nodes = picture();
  std::vector<std::string> all;
  for (const auto& each : *nodes) {
    if (each.takes_banks()) {
      all.push_back(each.address);
    }
  }
  return all;
}

void membership::look_again() {
  const std::scoped_lock lock(mutex_);
  doubted_ = true;
  woken_.notify_one();
}

void membership::drain() {
  {
    const std::scoped_lock renewing(renewing_);
    self_.draining = true;
  }
  renew();
}

} // namespace memactor::detail
