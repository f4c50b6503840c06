// An agent that is a CAF actor of your own talks to the memory in typed messages.

#include <memactor/actors.hpp>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>

#include <iostream>

using namespace memactor;

namespace {

void agent(caf::event_based_actor* self, const memory_actor& memory, std::string* answer) {
  self->request(memory, caf::infinite,
                append_request{.bank = "team", .items = {{"The launch moved to May"}}})
      .then([=](const result<append_reply>&) {
        self->request(memory, caf::infinite, recall_request{.bank = "team", .query = "launch"})
            .then([=](const result<recall_reply>& found) {
              *answer = found->hits.at(0).item.content.text();
            });
      });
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
