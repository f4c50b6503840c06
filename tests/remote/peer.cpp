// The other process of the `remote` suite. It prints the ports of three actors: a memory_actor, one
// that is bound to the agent `scout`, and a mirror. It ends when the mirror does.

#include <memactor/actors.hpp>

#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/io/middleman.hpp>
#include <caf/scoped_actor.hpp>

#include <iostream>

namespace {

/// Sends each message back. It also has a subscriber follow the runtime's writes.
caf::behavior mirror(caf::event_based_actor* self, const memactor::runtime& memory) {
  constexpr std::chrono::minutes patience(2);
  self->set_default_handler(caf::reflect);
  const auto events = std::make_shared<memactor::subscription>();
  return {[memory, events](const memactor::trace_subscriber& subscriber) {
            *events = subscribe(memory, subscriber, {.types = {memactor::trace_type::write}});
            return true;
          },
          caf::after(patience) >> [self] { self->quit(); }};
}

} // namespace

int main() {
  const auto memory = memactor::runtime::open().value();
  caf::actor_system_config settings;
  settings.load<caf::io::middleman>();
  memactor::add_message_types(settings);
  caf::actor_system system(settings);
  const auto reflecting = system.spawn(mirror, memory);
  const auto owners = memactor::spawn_memory_actor(system, memory);
  const auto scouts = memactor::spawn_memory_actor(system, memory, "scout");
  auto& network = system.middleman();
  std::cout << network.publish(owners, 0, "127.0.0.1").value() << ' '
            << network.publish(scouts, 0, "127.0.0.1").value() << ' '
            << network.publish(reflecting, 0, "127.0.0.1").value() << '\n'
            << std::flush;
  caf::scoped_actor(system)->wait_for(reflecting);
  caf::anon_send_exit(owners, caf::exit_reason::user_shutdown);
  caf::anon_send_exit(scouts, caf::exit_reason::user_shutdown);
}
