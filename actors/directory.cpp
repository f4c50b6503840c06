#include "actors/spawn.hpp"

#include <list>
#include <unordered_map>

namespace memactor::detail {
namespace {

struct live_bank {
  std::string name;
  ledger_actor ledger;
  memory_gauge gauge;
  deadline last_used;
};

struct directory_state {
  /// Most recently used first.
  std::list<live_bank> banks;
  std::unordered_map<std::string_view, std::list<live_bank>::iterator> by_name;
  /// Those that are retiring too.
  std::size_t ledgers = 0;
  bool retiring = false;
};
using directory_self = self_with<directory_actor, directory_state>;

/// Starts, supervises and retires ledgers. A bank may briefly have a retiring ledger and a new one,
/// which is as safe as two processes.
class directory {
public:
  directory(directory_self self, environment& env, writer_actor writer)
      : self_(self), state_(self->state), env_(env), writer_(std::move(writer)) {}

  template <class Order>
  void route(Order order) const {
    const auto known = state_.by_name.find(order->bank);
    const auto bank = known != state_.by_name.end() ? known->second : start(order->bank);
    if (!order->background) {
      bank->last_used = deadline::clock::now();
      state_.banks.splice(state_.banks.begin(), state_.banks, bank);
    }
    tell(bank->ledger, std::move(order));
  }

  live_banks survey() const {
    evict();
    live_banks live;
    for (const auto& bank : state_.banks) {
      live.names.push_back(bank.name);
    }
    env_.gauges.live_banks = state_.banks.size();
    return live;
  }

  void on_down(const caf::down_msg& down) const {
    const auto crashed = std::ranges::find_if(
        state_.banks, [&](const live_bank& bank) { return down.source == bank.ledger; });
    if (crashed != state_.banks.end()) {
      // The next order starts a new ledger, which rebuilds the bank from the store.
      env_.trace->publish({.type = trace_type::restart, .time = env_.now(), .bank = crashed->name});
      forget(crashed);
    }
    --state_.ledgers;
    stop_if_done();
  }

  void retire_all() const {
    state_.retiring = true;
    while (!state_.banks.empty()) {
      retire_oldest();
    }
    stop_if_done();
  }

private:
  std::list<live_bank>::iterator start(const std::string& name) const {
    evict();
    while (state_.banks.size() >= env_.settings.memory.live_banks) {
      retire_oldest();
    }
    auto gauge = std::make_shared<std::atomic<std::size_t>>(0);
    auto ledger = spawn_ledger(self_->system(), env_, writer_, name, gauge);
    self_->monitor(ledger);
    ++state_.ledgers;
    env_.gauges.live_banks = state_.banks.size() + 1;
    state_.banks.push_front({name, std::move(ledger), std::move(gauge), deadline::clock::now()});
    return state_.by_name[state_.banks.front().name] = state_.banks.begin();
  }

  void evict() const {
    const auto& limits = env_.settings.memory;
    std::size_t bytes = 0;
    for (const auto& bank : state_.banks) {
      bytes += *bank.gauge;
    }
    while (!state_.banks.empty()) {
      const auto& oldest = state_.banks.back();
      const std::chrono::duration<double> idle = deadline::clock::now() - oldest.last_used;
      // A bank that is over the budget all by itself stays, or it would be loaded for every
      // request.
      if (idle.count() < limits.idle_seconds &&
          (bytes <= limits.bank_bytes || state_.banks.size() == 1)) {
        break;
      }
      bytes -= std::min<std::size_t>(bytes, *oldest.gauge);
      retire_oldest();
    }
    env_.gauges.bank_bytes = bytes;
  }

  void retire_oldest() const {
    tell(state_.banks.back().ledger, retire{});
    forget(std::prev(state_.banks.end()));
  }

  void forget(std::list<live_bank>::iterator bank) const {
    state_.by_name.erase(bank->name);
    state_.banks.erase(bank);
  }

  void stop_if_done() const {
    if (state_.retiring && state_.ledgers == 0) {
      self_->quit();
    }
  }

  directory_self self_;
  directory_state& state_;
  environment& env_;
  writer_actor writer_;
};

directory_actor::behavior_type host_directory(directory_self self, environment* env,
                                              const writer_actor& writer) {
  silence(self);
  const directory banks(self, *env, writer);
  self->set_down_handler([banks](caf::down_msg& down) { banks.on_down(down); });
  return {
      [banks](write_ptr& order) { banks.route(std::move(order)); },
      [banks](view_order_ptr& order) { banks.route(std::move(order)); },
      [banks](live_banks_query) { return banks.survey(); },
      [banks](retire) { banks.retire_all(); },
  };
}

} // namespace

directory_actor spawn_directory(caf::actor_system& system, environment& env,
                                const writer_actor& writer) {
  return system.spawn(host_directory, &env, writer);
}

} // namespace memactor::detail
