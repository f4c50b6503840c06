#include "actors/directory.hpp"

#include "actors/support/behavior.hpp"

namespace memactor::detail {
namespace {

/// Watches the ledgers, and retires those that are idle.
class directory {
public:
  directory(actor_self self, ledger_table* ledgers) : self_(self), ledgers_(*ledgers) {
    self->set_down_handler([this](caf::down_msg& down) {
      ledgers_.on_ended(down.source);
      stop_if_done();
    });
    ledgers_.hand_over_to(caf::actor_cast<directory_actor>(self->ctrl()));
    consume(ledger_started{});
  }

  void consume(ledger_started) {
    for (const auto& ledger : ledgers_.take_unwatched()) {
      self_->monitor(ledger);
    }
  }

  void consume(live_banks_request, reply_promise<std::vector<std::string>> reply) {
    reply.deliver(ledgers_.survey());
  }

  void consume(retire) {
    retiring_ = true;
    ledgers_.retire_all();
    stop_if_done();
  }

private:
  void stop_if_done() {
    if (retiring_ && ledgers_.empty()) {
      self_->quit();
    }
  }

  actor_self self_;
  ledger_table& ledgers_;
  bool retiring_ = false;
};

} // namespace

directory_actor spawn_directory(caf::actor_system& system, ledger_table& ledgers) {
  return spawn_actor<directory_actor, directory>(system, threading::scheduled, &ledgers);
}

ledger_table::open_route ledger_table::route(const std::string& bank, const caller& from) {
  std::unique_lock lock(mutex_);
  const auto known = by_name_.find(bank);
  const auto live = known != by_name_.end() ? known->second : start(bank);
  if (!from.is_background) {
    live->last_used = deadline::clock::now();
    banks_.splice(banks_.begin(), banks_, live);
  }
  return {std::move(lock), live->ledger};
}

void ledger_table::hand_over_to(directory_actor directory) {
  const std::scoped_lock lock(mutex_);
  directory_ = std::move(directory);
  unwatched_.assign(running_.begin(), running_.end());
}

std::vector<ledger_actor> ledger_table::take_unwatched() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(unwatched_, {});
}

std::vector<std::string> ledger_table::survey() {
  const std::scoped_lock lock(mutex_);
  evict();
  std::vector<std::string> names;
  for (const auto& bank : banks_) {
    names.push_back(bank.name);
  }
  shared_.gauges.live_banks = banks_.size();
  return names;
}

void ledger_table::on_ended(const caf::actor_addr& ledger) {
  const std::scoped_lock lock(mutex_);
  const auto crashed =
      std::ranges::find_if(banks_, [&](const live_bank& bank) { return ledger == bank.ledger; });
  if (crashed != banks_.end()) {
    // The next request starts a new ledger, which rebuilds the bank from the store.
    shared_.trace->publish({.type = trace_type::restart,
                            .time = shared_.now(),
                            .bank = crashed->name,
                            .op = "ledger"});
    remove(crashed);
  }
  running_.erase(caf::actor_cast<ledger_actor>(ledger));
}

void ledger_table::retire_all() {
  const std::scoped_lock lock(mutex_);
  while (!banks_.empty()) {
    retire_oldest();
  }
}

bool ledger_table::empty() {
  const std::scoped_lock lock(mutex_);
  return running_.empty();
}

ledger_table::bank_list::iterator ledger_table::start(const std::string& name) {
  evict();
  while (banks_.size() >= shared_.settings.memory.live_banks) {
    retire_oldest();
  }
  auto gauge = std::make_shared<std::atomic<std::size_t>>(0);
  auto ledger = spawn_ledger(system_, shared_, name, gauge);
  running_.insert(ledger);
  unwatched_.push_back(ledger);
  tell(directory_, ledger_started{});
  banks_.push_front({name, std::move(ledger), std::move(gauge), deadline::clock::now()});
  by_name_[banks_.front().name] = banks_.begin();
  shared_.gauges.live_banks = banks_.size();
  return banks_.begin();
}

void ledger_table::evict() {
  const auto& limits = shared_.settings.memory;
  std::size_t bytes = 0;
  for (const auto& bank : banks_) {
    bytes += *bank.gauge;
  }
  while (!banks_.empty()) {
    const auto& oldest = banks_.back();
    const std::chrono::duration<double> idle = deadline::clock::now() - oldest.last_used;
    // A bank that is over the budget all by itself stays, or it would be loaded for every request.
    const bool fits = bytes <= limits.bank_bytes || banks_.size() == 1;
    if (fits && idle.count() < limits.idle_seconds) {
      break;
    }
    bytes -= std::min<std::size_t>(bytes, *oldest.gauge);
    retire_oldest();
  }
  shared_.gauges.bank_bytes = bytes;
}

void ledger_table::retire_oldest() {
  tell(banks_.back().ledger, retire{});
  remove(std::prev(banks_.end()));
}

void ledger_table::remove(bank_list::iterator bank) {
  by_name_.erase(bank->name);
  banks_.erase(bank);
}

} // namespace memactor::detail
