#include "actors/spawn.hpp"

#include <list>
#include <set>
#include <unordered_map>

namespace memactor::detail {
namespace {

struct live_bank {
  std::string name;
  ledger_actor ledger;
  memory_gauge gauge;
  deadline last_used;
};

/// Starts, supervises and retires ledgers. A bank may briefly have a retiring ledger and a new one,
/// which is as safe as two processes. Thread-safe.
class directory {
public:
  directory(caf::actor_system& system, environment& env, supervised<writer_actor> writer)
      : system_(system), env_(env), writer_(std::move(writer)) {}

  template <class Order>
  void route(Order order) {
    std::unique_lock lock(mutex_);
    const auto known = by_name_.find(order->bank);
    const auto bank = known != by_name_.end() ? known->second : start(order->bank);
    if (!order->background) {
      bank->last_used = deadline::clock::now();
      banks_.splice(banks_.begin(), banks_, bank);
    }
    // The lock keeps this ahead of any order to retire. If the ledger has crashed, the order is
    // dropped and answers its caller, who may route another: that must wait for the unlock.
    tell(bank->ledger, order);
    lock.unlock();
  }

  /// From now on `supervisor` is told of each new ledger. Gives those that are running.
  std::vector<ledger_actor> hand_over_to(const directory_actor& supervisor) {
    const std::scoped_lock lock(mutex_);
    supervisor_ = supervisor;
    return {running_.begin(), running_.end()};
  }

  live_banks survey() {
    const std::scoped_lock lock(mutex_);
    evict();
    live_banks live;
    for (const auto& bank : banks_) {
      live.names.push_back(bank.name);
    }
    env_.gauges.live_banks = banks_.size();
    return live;
  }

  /// Each of these two is true once every ledger has stopped for good.
  bool on_down(const caf::down_msg& down) {
    const std::scoped_lock lock(mutex_);
    const auto crashed = std::ranges::find_if(
        banks_, [&](const live_bank& bank) { return down.source == bank.ledger; });
    if (crashed != banks_.end()) {
      // The next order starts a new ledger, which rebuilds the bank from the store.
      env_.trace->publish(
          {.type = trace_type::restart, .time = env_.now(), .bank = crashed->name, .op = "ledger"});
      forget(crashed);
    }
    running_.erase(caf::actor_cast<ledger_actor>(down.source));
    return running_.empty() && retiring_;
  }

  bool retire_all() {
    const std::scoped_lock lock(mutex_);
    retiring_ = true;
    while (!banks_.empty()) {
      retire_oldest();
    }
    return running_.empty();
  }

private:
  std::list<live_bank>::iterator start(const std::string& name) {
    evict();
    while (banks_.size() >= env_.settings.memory.live_banks) {
      retire_oldest();
    }
    auto gauge = std::make_shared<std::atomic<std::size_t>>(0);
    auto ledger = spawn_ledger(system_, env_, writer_, name, gauge);
    release_this_thread();
    tell(supervisor_, watch_order{caf::actor_cast<caf::actor>(ledger)});
    running_.insert(ledger);
    banks_.push_front({name, std::move(ledger), std::move(gauge), deadline::clock::now()});
    env_.gauges.live_banks = banks_.size();
    return by_name_[banks_.front().name] = banks_.begin();
  }

  void evict() {
    const auto& limits = env_.settings.memory;
    std::size_t bytes = 0;
    for (const auto& bank : banks_) {
      bytes += *bank.gauge;
    }
    while (!banks_.empty()) {
      const auto& oldest = banks_.back();
      const std::chrono::duration<double> idle = deadline::clock::now() - oldest.last_used;
      // A bank that is over the budget all by itself stays, or it would be loaded for every
      // request.
      if (idle.count() < limits.idle_seconds &&
          (bytes <= limits.bank_bytes || banks_.size() == 1)) {
        break;
      }
      bytes -= std::min<std::size_t>(bytes, *oldest.gauge);
      retire_oldest();
    }
    env_.gauges.bank_bytes = bytes;
  }

  void retire_oldest() {
    tell(banks_.back().ledger, retire{});
    forget(std::prev(banks_.end()));
  }

  void forget(std::list<live_bank>::iterator bank) {
    by_name_.erase(bank->name);
    banks_.erase(bank);
  }

  caf::actor_system& system_;
  environment& env_;
  const supervised<writer_actor> writer_;
  std::mutex mutex_;
  /// Null until the first actor has started.
  directory_actor supervisor_;
  /// Most recently used first.
  std::list<live_bank> banks_;
  std::unordered_map<std::string_view, std::list<live_bank>::iterator> by_name_;
  /// Those that are retiring too.
  std::set<ledger_actor> running_;
  bool retiring_ = false;
};

directory_actor::behavior_type host_directory(directory_actor::pointer self,
                                              const std::shared_ptr<directory>& banks) {
  silence(self);
  const auto quit_if = [self](bool done) {
    if (done) {
      self->quit();
    }
  };
  for (const auto& ledger : banks->hand_over_to(self)) {
    self->monitor(ledger);
  }
  self->set_down_handler([=](caf::down_msg& down) { quit_if(banks->on_down(down)); });
  return {
      [=](const watch_order& order) { self->monitor(order.ledger); },
      [=](live_banks_query) { return banks->survey(); },
      [=](retire) { quit_if(banks->retire_all()); },
  };
}

} // namespace

directory_routes make_directory(caf::actor_system& system, environment& env,
                                const supervised<writer_actor>& writer) {
  const auto banks = std::make_shared<directory>(system, env, writer);
  const auto route = [banks](auto order) { banks->route(std::move(order)); };
  return {route, route, [banks, &system] { return system.spawn(host_directory, banks); }};
}

} // namespace memactor::detail
