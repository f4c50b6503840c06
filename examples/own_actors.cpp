// An agent that is a CAF actor of your own talks to the memory in typed messages.

#include <memactor/actors.hpp>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>

#include <iostream>

using namespace memactor;

namespace {

void agent(caf::event_based_actor* self, const memory_actor& memory, std::string* answer) {
  const auto on_found = [=](const result<recall_reply>& found) {
    if (!found) {
      std::cerr << found.error().message << '\n';
    } else if (!found->hits.empty()) {
      *answer = found->hits.front().item.content.text();
    }
  };
  const auto on_stored = [=](const result<append_reply>& stored) {
    if (!stored) {
      std::cerr << stored.error().message << '\n';
      return;
    }
    self->request(memory, caf::infinite, recall_request{.bank = "team", .query = "launch"})
        .then(on_found);
  };
  const append_request note{.bank = "team", .items = {{"The launch moved to May"}}};
  self->request(memory, caf::infinite, note).then(on_stored);
}

} // namespace

int main() {
  std::string answer;
  {
    caf::actor_system_config settings;
    caf::actor_system system(settings);
    system.spawn(agent, spawn_memory_actor(system, runtime::open().value()), &answer);
  }
  std::cout << answer << '\n';
  return answer.empty() ? 1 : 0;
}
