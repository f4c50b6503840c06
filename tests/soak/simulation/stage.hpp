#pragma once

#include "tests/soak/simulation/faulty_store.hpp"
#include "tests/soak/simulation/node.hpp"

#include <caf/scheduler/test_coordinator.hpp>

#include <set>

namespace simulation {

/// CAF's test scheduler, with the dice choosing which actor takes its next message.
class stage {
public:
  stage(dice& chance, tally& counts) : dice_(chance), counts_(counts) {
    // An actor that never stops must fail the seed, and not hang it.
    system_.await_actors_before_shutdown(false);
  }

  caf::actor_system& system() { return system_; }

  /// Stalled actors keep their mail, and take none of it.
  std::set<caf::actor_id> stalled;

  /// False if no actor can go on.
  bool step() {
    auto& jobs = scheduler_.jobs;
    std::vector<std::size_t> ready;
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      if (!stalled.contains(actor_at(index).id())) {
        ready.push_back(index);
      }
    }
    if (ready.empty()) {
      return false;
    }
    std::swap(jobs.front(), jobs[ready[dice_.below(ready.size())]]);
    scheduler_.run_once();
    ++counts_["deliveries"];
    return true;
  }

  void settle() {
    // A planted bug can make a call retry until its deadline, which only passing time brings.
    constexpr std::size_t steps_per_pause = 10'000;
    for (std::size_t steps = 1; step(); ++steps) {
      if (steps % steps_per_pause == 0) {
        pass_time(std::chrono::minutes(10));
      }
    }
  }

  /// Stalls every actor that has mail.
  void stall_all_busy() {
    for (std::size_t index = 0; index < scheduler_.jobs.size(); ++index) {
      stalled.insert(actor_at(index).id());
    }
  }

  void crash_one() {
    if (scheduler_.has_job()) {
      auto& victim = actor_at(dice_.below(scheduler_.jobs.size()));
      caf::anon_send_exit(caf::actor_cast<caf::actor>(&victim), caf::exit_reason::kill);
      ++counts_["actor crashes"];
    }
  }

  std::size_t running() { return system_.registry().running(); }

  void advance(std::chrono::milliseconds span) {
    pass_time(span);
    scheduler_.advance_time(span);
  }

  /// How many messages wait in all mailboxes.
  std::size_t mail() {
    std::size_t waiting = 0;
    for (std::size_t index = 0; index < scheduler_.jobs.size(); ++index) {
      waiting += actor_at(index).mailbox().size();
    }
    return waiting;
  }

private:
  struct testing_settings : caf::actor_system_config {
    testing_settings() {
      set("scheduler.policy", caf::atom("testing"));
      set("logger.verbosity", caf::atom("quiet"));
      set("logger.inline-output", true);
    }
  };

  caf::scheduled_actor& actor_at(std::size_t index) {
    return dynamic_cast<caf::scheduled_actor&>(*scheduler_.jobs[index]);
  }

  dice& dice_;
  tally& counts_;
  testing_settings settings_;
  caf::actor_system system_{settings_};
  caf::scheduler::test_coordinator& scheduler_ =
      dynamic_cast<caf::scheduler::test_coordinator&>(system_.scheduler());
};

} // namespace simulation
