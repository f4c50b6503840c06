#include "actors/support/behavior.hpp"

namespace memactor::detail {
namespace {

/// Passes events on to the subscribers' queues.
class trace_bus {
public:
  trace_bus(actor_self self, trace_port* port) : self_(self), port_(*port) {}
  trace_bus(const trace_bus&) = delete;
  trace_bus& operator=(const trace_bus&) = delete;

  ~trace_bus() {
    for (const auto& queue : queues_) {
      queue->close();
    }
  }

  void consume(const trace_notice& notice) {
    const auto dropped = port_.received();
    for (const auto& queue : queues_) {
      queue->offer(notice.event);
      if (dropped > 0) {
        queue->count_missed(dropped);
      }
    }
  }

  void consume(const trace_join& join) { queues_.push_back(join.queue); }

  void consume(const trace_leave& leave) {
    std::erase(queues_, leave.queue);
    leave.queue->close();
  }

  void consume(retire) { self_->quit(); }

private:
  actor_self self_;
  trace_port& port_;
  std::vector<std::shared_ptr<trace_queue>> queues_;
};

} // namespace

trace_bus_actor spawn_trace_bus(caf::actor_system& system, trace_port& port) {
  auto bus = spawn_actor<trace_bus_actor, trace_bus>(system, threading::scheduled, &port);
  port.connect([bus](trace_port::bus_message message) {
    std::visit([&](auto& each) { tell(bus, std::move(each)); }, message);
  });
  return bus;
}

} // namespace memactor::detail
