// An agent that is a CAF actor on a machine of its own. It has the same typed handle as one inside
// a node, and hears the traces of the whole cluster.
//
//     remote_agent cluster://HOST:PORT [CERTIFICATES]

#include <memactor/actors.hpp>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <iostream>

using namespace memactor;

namespace {

const std::vector<std::string> banks{"design", "research", "sales", "support", "testing"};

int talk_to(const runtime& cluster) {
  caf::actor_system_config settings;
  caf::actor_system system(settings);
  const memory_actor memory = spawn_memory_actor(system, cluster);

  std::promise<void> heard_all;
  const auto watching = subscribe(cluster, system.spawn([&]() -> trace_subscriber::behavior_type {
    return {[&, heard = std::size_t{0}](const trace_event& event) mutable {
      std::cout << to_string(event.type) << " in " << event.bank.value_or("no bank") << '\n';
      if (++heard == banks.size()) {
        heard_all.set_value();
      }
    }};
  }),
                                  {.types = {trace_type::write}, .banks = banks});

  const caf::scoped_actor agent(system);
  for (const auto& bank : banks) {
    agent
        ->request(memory, caf::infinite,
                  append_request{.bank = bank, .items = {{"The launch moved to May"}}})
        .receive(
            [](const result<append_reply>& stored) {
              std::cerr << (stored ? "" : stored.error().message + '\n');
            },
            [](const caf::error&) {});
  }
  return heard_all.get_future().wait_for(std::chrono::seconds(30)) == std::future_status::ready ? 0
                                                                                                : 1;
}

} // namespace

int main(int count, char** arguments) {
  if (count < 2) {
    std::cerr << "usage: remote_agent cluster://HOST:PORT [CERTIFICATES]\n";
    return 2;
  }
  config settings{.store = arguments[1]};
  if (count > 2) {
    settings.cluster.certificates = arguments[2];
  }
  const auto cluster = runtime::open(settings);
  if (!cluster) {
    std::cerr << cluster.error().message << '\n';
    return 1;
  }
  return talk_to(*cluster);
}
