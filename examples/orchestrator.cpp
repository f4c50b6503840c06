// A planner posts tasks and watches for their results. Three workers claim the tasks, and each
// posts a result only while it still holds its claim. All four are CAF actors.

#include <memactor/actors.hpp>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <iostream>

using namespace memactor;

namespace {

const std::string bank = "report";
const std::vector<std::string> chapters{"revenue", "costs", "hiring", "risks", "outlook"};

void take_next_task(caf::event_based_actor* self, const memory_actor& memory);

void finish_task(caf::event_based_actor* self, const memory_actor& memory,
                 const claim_reply& claimed) {
  const auto& task = claimed.item.value();
  const save_note_request result{.content = "A draft on " + task.content.text(),
                                 .with = {.derived_from = {task.id}, .tags = {"result"}}};
  const release_claim_request release{.claim = claimed.claim.value(), .done = true};
  const transact_request both{.bank = bank, .writes = {as_write(result), as_write(release)}};
  // A `conflict` would mean that the lease ran out, and that the task is another worker's now.
  self->request(memory, caf::infinite, both).then([=](const memactor::result<transact_reply>&) {
    take_next_task(self, memory);
  });
}

/// A worker that waits for a task holds no thread.
void take_next_task(caf::event_based_actor* self, const memory_actor& memory) {
  const claim_request next{
      .bank = bank, .filter = {.tags = {"task"}}, .lease_seconds = 30, .wait_ms = 60'000};
  self->request(memory, caf::infinite, next).then([=](const result<claim_reply>& claimed) {
    if (claimed && claimed->item) {
      finish_task(self, memory, *claimed);
    }
  });
}

/// Posts the tasks, and stops once each has a result.
watch_subscriber::behavior_type planner(watch_subscriber::pointer self, const memory_actor& memory,
                                        std::size_t* finished) {
  append_request plan{.bank = bank};
  for (const auto& chapter : chapters) {
    plan.items.push_back({chapter, {.tags = {"task"}}});
  }
  self->request(memory, caf::infinite, plan).then([=](const result<append_reply>& posted) {
    if (!posted) {
      self->quit();
    }
  });
  return {[=](const result<watch_reply>& news) {
    for (const auto& draft : news ? news->items : std::vector<item>()) {
      std::cout << draft.author.value() << ": " << draft.content.text() << '\n';
      ++*finished;
    }
    if (!news || *finished == chapters.size()) {
      self->quit();
    }
  }};
}

} // namespace

int main() {
  const auto memory = runtime::open({.store = ":memory:"}).value();
  caf::actor_system_config settings;
  caf::actor_system system(settings);
  for (const auto* name : {"ann", "bob", "cem"}) {
    memory.grant({.bank = bank, .grantee = name, .role = agent_role::write}).value();
    system.spawn(take_next_task, spawn_memory_actor(system, memory, name));
  }

  std::size_t finished = 0;
  const auto planning = system.spawn(planner, spawn_memory_actor(system, memory), &finished);
  const watch_request results{.bank = bank, .filter = {.tags = {"result"}}, .from_start = true};
  const auto following = follow(memory, results, planning).value();
  caf::scoped_actor(system)->wait_for(planning);

  // This ends the workers' waits.
  memory.close();
  return finished == chapters.size() ? 0 : 1;
}
