#pragma once

#include "actors/spawn.hpp"

#include <list>
#include <set>
#include <unordered_map>

namespace memactor::detail {

/// The directory's table of live banks. It is shared under a lock, so that a request goes straight
/// to its ledger: a hop through a mailbox would cost a lone writer a tenth of its time. It outlives
/// a crash of the directory.
///
/// A bank may briefly have a retiring ledger and a new one, which is as safe as two processes.
class ledger_table {
public:
  ledger_table(caf::actor_system& system, services& shared) : system_(system), shared_(shared) {}

  struct open_route {
    /// Keeps what is sent now ahead of any order to retire.
    std::unique_lock<std::mutex> lock;
    ledger_actor ledger;
  };

  /// The bank's ledger, which is started if need be.
  open_route route(const std::string& bank, const caller& from);

  // The rest is for the directory.

  /// From now on, `directory` hears of each new ledger. None counts as watched.
  void hand_over_to(directory_actor directory);
  /// The ledgers that are not watched yet. From now on they count as watched.
  std::vector<ledger_actor> take_unwatched();
  /// Retires the idle banks, and names the rest.
  std::vector<std::string> survey();
  void on_ended(const caf::actor_addr& ledger);
  void retire_all();
  bool empty();

private:
  struct live_bank {
    std::string name;
    ledger_actor ledger;
    memory_gauge gauge;
    deadline last_used;
  };
  using bank_list = std::list<live_bank>;

  bank_list::iterator start(const std::string& name);
  void evict();
  void retire_oldest();
  void remove(bank_list::iterator bank);

  caf::actor_system& system_;
  services& shared_;
  /// Guards all that follows.
  std::mutex mutex_;
  directory_actor directory_;
  /// Most recently used first.
  bank_list banks_;
  std::unordered_map<std::string_view, bank_list::iterator> by_name_;
  /// Those that are retiring too.
  std::set<ledger_actor> running_;
  std::vector<ledger_actor> unwatched_;
};

} // namespace memactor::detail
