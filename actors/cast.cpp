#include "actors/cast.hpp"

namespace memactor::detail {

template <class Spawn>
supervised<std::invoke_result_t<Spawn>> cast::supervise(const char* name, Spawn spawn) {
  return {std::move(spawn), [&env = env_, name] {
            env.trace->publish({.type = trace_type::restart, .time = env.now(), .op = name});
          }};
}

cast::cast(caf::actor_system& system, environment& env, staffing staff)
    : env_(env),
      writer_(supervise("writer", [&, staff] { return spawn_writer(system, env, staff.mode); })),
      routes_(make_directory(system, env, writer_)),
      directory_(supervise("directory", routes_.spawn_actor)),
      compressor_(supervise("compressor", [&] { return spawn_compressor(system, env); })) {
  const auto hire = [&system, staff] { return spawn_retriever(system, staff.mode); };
  while (retrievers_.size() < staff.retrievers) {
    retrievers_.emplace_back(supervise("retriever", hire));
  }
  while (consultants_.size() < staff.consultants) {
    consultants_.emplace_back(supervise("consultant", hire));
  }
  env.actors = this;
  // It comes last, since it starts work by itself.
  sweeper_ = supervise("sweeper", [&] { return spawn_sweeper(system, env, directory_); });
}

void cast::dismiss(const std::function<void(const caf::actor&)>& wait_for) {
  const auto retire_and_wait = [&](const auto& actor) {
    tell(actor, retire{});
    wait_for(caf::actor_cast<caf::actor>(actor));
  };
  const auto stop_and_wait = [&](const auto& actor) {
    stop(actor);
    wait_for(caf::actor_cast<caf::actor>(actor));
  };
  // Each actor stops only after those that may still send to it.
  stop_and_wait(sweeper_.value().release());
  stop_and_wait(compressor_.release());
  retire_and_wait(directory_.release());
  for (const auto* pool : {&retrievers_, &consultants_}) {
    for (const auto& each : *pool) {
      stop_and_wait(each.actor.release());
    }
  }
  retire_and_wait(writer_.release());
}

void cast::to_idlest(std::deque<worker>& pool, chore work) {
  auto& idlest =
      *std::ranges::min_element(pool, {}, [](const worker& each) { return each.load.load(); });
  ++idlest.load;
  ++env_.gauges.reads;
  const std::shared_ptr<void> busy(nullptr, [this, &idlest](void*) {
    --idlest.load;
    --env_.gauges.reads;
  });
  tell(idlest.actor.current(), chore{[busy, run = std::move(work.run)] { run(); }});
}

} // namespace memactor::detail
