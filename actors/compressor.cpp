#include "actors/flows/compaction.hpp"
#include "actors/spawn.hpp"

#include <list>

namespace memactor::detail {
namespace {

constexpr std::size_t max_running_jobs = 4;
/// Past this, background orders are dropped. Each prompt that is still too long asks again.
constexpr std::size_t max_waiting_jobs = 1024;

struct compressor_state {
  std::list<compact_order_ptr> waiting;
  /// At most one for each session.
  std::list<compact_order_ptr> running;
};
using compressor_self = self_with<compressor_actor, compressor_state>;

bool has_job_for(const std::list<compact_order_ptr>& jobs, const compact_order& order) {
  return std::ranges::any_of(jobs, [&](const auto& job) {
    return job->bank == order.bank && job->session == order.session;
  });
}

detached_task run_job(environment& env, compressor_actor compressor, compact_order_ptr order) {
  auto outcome = co_await outcome_of(compact_session(env, *order));
  tell(compressor, job_done{order});
  const auto allowed = std::move(order->allowed);
  order->reply(std::move(outcome));
}

void start_jobs(compressor_self self, environment& env) {
  auto& [waiting, running] = self->state;
  for (auto next = waiting.begin(); next != waiting.end() && running.size() < max_running_jobs;) {
    const auto job = next++;
    if (!has_job_for(running, **job)) {
      running.splice(running.end(), waiting, job);
      run_job(env, compressor_actor(self), running.back());
    }
  }
  env.gauges.compactions = waiting.size() + running.size();
}

compressor_actor::behavior_type compressor(compressor_self self, environment* env) {
  silence(self);
  return {
      [=](compact_order_ptr& order) {
        auto& [waiting, running] = self->state;
        if (order->awaited || (waiting.size() < max_waiting_jobs && !has_job_for(waiting, *order) &&
                               !has_job_for(running, *order))) {
          waiting.push_back(std::move(order));
          start_jobs(self, *env);
        }
      },
      [=](const job_done& done) {
        self->state.running.remove(done.order);
        start_jobs(self, *env);
      },
  };
}

} // namespace

compressor_actor spawn_compressor(caf::actor_system& system, environment& env) {
  return system.spawn(compressor, &env);
}

} // namespace memactor::detail
