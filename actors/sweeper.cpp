#include "actors/flows/background.hpp"
#include "actors/flows/session_files.hpp"
#include "actors/spawn.hpp"

namespace memactor::detail {
namespace {

constexpr std::chrono::milliseconds tick_interval(500);
/// A purge that is held up stalls writers a little each time it tries.
constexpr int ticks_between_purges = 10;
constexpr double max_seconds_between_idle_checks = 30;

struct sweeper_state {
  // One of each job runs at a time, for as long as its permit lives.
  std::weak_ptr<void> sweeping;
  std::weak_ptr<void> purging;
  std::weak_ptr<void> logging;
  std::weak_ptr<void> filing;
  std::weak_ptr<void> extracting;
  deadline last_idle_check = deadline::clock::now();
  deadline last_sweep = deadline::clock::now();
  int ticks = 0;
};

template <class Job>
void start_unless_running(std::weak_ptr<void>& running, environment& env, Job job) {
  if (const auto allowed = running.expired() ? env.gate->admit_background() : nullptr) {
    running = allowed;
    job(env, allowed);
  }
}

void on_tick(sweeper_state& state, environment& env, const std::vector<std::string>& banks) {
  if (env.settings.audit.log_reads) {
    start_unless_running(state.logging, env, write_read_log);
  }
  if (env.settings.session_files) {
    start_unless_running(state.filing, env, follow_session_files);
  }
  if (++state.ticks % ticks_between_purges == 0 && env.purge_owed) {
    start_unless_running(state.purging, env, resume_purges);
  }
  const auto interval = env.settings.lifecycle.sweep_interval_seconds;
  const auto now = deadline::clock::now();
  if (interval > 0 && std::chrono::duration<double>(now - state.last_sweep).count() >= interval) {
    state.last_sweep = now;
    start_unless_running(state.sweeping, env, [&](environment& shared, const permit& allowed) {
      sweep_banks(shared, allowed, banks);
    });
  }
  const auto& models = env.settings.models;
  if (models.facts_subject && models.facts_idle_seconds &&
      std::chrono::duration<double>(now - state.last_idle_check).count() >=
          std::min(*models.facts_idle_seconds / 4, max_seconds_between_idle_checks)) {
    state.last_idle_check = now;
    start_unless_running(state.extracting, env, [&](environment& shared, const permit& allowed) {
      extract_from_idle(shared, allowed, banks);
    });
  }
}

sweeper_actor::behavior_type sweeper(self_with<sweeper_actor, sweeper_state> self, environment* env,
                                     const supervised<directory_actor>& directory) {
  silence(self);
  self->delayed_send(self, tick_interval, tick{});
  return {[=](tick) {
    self->delayed_send(self, tick_interval, tick{});
    self->request(directory.current(), caf::infinite, live_banks_query{})
        .then([=](const live_banks& live) { on_tick(self->state, *env, live.names); },
              [](const caf::error&) {});
  }};
}

} // namespace

sweeper_actor spawn_sweeper(caf::actor_system& system, environment& env,
                            const supervised<directory_actor>& directory) {
  return system.spawn(sweeper, &env, directory);
}

} // namespace memactor::detail
