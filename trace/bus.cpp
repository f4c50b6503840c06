#include "trace/bus.hpp"

namespace memactor::detail {
namespace {

struct bus_state {
  std::vector<std::shared_ptr<trace_queue>> queues;

  ~bus_state() {
    for (const auto& queue : queues) {
      queue->close();
    }
  }
};

trace_bus_actor::behavior_type bus(self_with<trace_bus_actor, bus_state> self, trace_port* port) {
  silence(self);
  return {
      [=](const trace_notice& notice) {
        const auto dropped = port->received();
        for (const auto& queue : self->state.queues) {
          queue->offer(notice.event);
          if (dropped > 0) {
            queue->count_missed(dropped);
          }
        }
      },
      [=](const trace_join& join) { self->state.queues.push_back(join.queue); },
      [=](const trace_leave& leave) {
        std::erase(self->state.queues, leave.queue);
        leave.queue->close();
      },
      [=](retire) { self->quit(); },
  };
}

} // namespace

trace_bus_actor spawn_trace_bus(caf::actor_system& system, trace_port& port) {
  auto actor = system.spawn(bus, &port);
  port.connect([actor](trace_port::bus_message message) {
    std::visit([&](auto& each) { tell(actor, std::move(each)); }, message);
  });
  return actor;
}

} // namespace memactor::detail
