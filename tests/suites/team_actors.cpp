#define CAF_SUITE team_actors

// Users' own actors under a burst, and as watchers.

#include "tests/support/test.hpp"

#include <memactor/actors.hpp>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>

CAF_TEST_FIXTURE_SCOPE(team_actor_tests, fixture)

CAF_TEST(a burst of requests waits for room) {
  settings.limits.pending_requests = 16;
  std::atomic<int> stored = 0;
  {
    caf::actor_system_config usual;
    caf::actor_system system(usual);
    system.spawn(
        [&stored](caf::event_based_actor* self, const memory_actor& gateway) {
          for (int number = 0; number < 1000; ++number) {
            self->request(gateway, caf::infinite, save_note_request{"b", std::to_string(number)})
                .then([&stored](const result<ids_reply>& reply) { stored += reply.ok() ? 1 : 0; });
          }
        },
        spawn_memory_actor(system, memory()));
  }
  CAF_CHECK_EQUAL(stored.load(), 1000);
  CAF_CHECK(listed(R"({"order":"newest","limit":1})").at(0) == "999");
}

CAF_TEST(a subscriber gets a page only after it has handled the last) {
  caf::actor_system_config usual;
  caf::actor_system system(usual);
  const caf::scoped_actor subscriber(system);
  const auto following =
      must(follow(memory(), {.bank = "b"}, caf::actor_cast<watch_subscriber>(subscriber)));
  const auto next_page = [&](const std::function<void()>& meanwhile) {
    json::value contents;
    subscriber->receive([&](const result<watch_reply>& page) {
      contents = page ? pluck(to_json(*page).at("items"), "/content")
                      : as_json(to_string(page.error().code));
      meanwhile();
    });
    return contents;
  };
  note("one");
  CHECK_JSON(next_page([&] {
               note("two");
               note("three");
             }),
             R"(["one"])");
  CHECK_JSON(next_page([&] { memory().close(); }), R"(["two","three"])");
  CHECK_JSON(next_page([] {}), R"("unavailable")");
}

CAF_TEST_FIXTURE_SCOPE_END()
