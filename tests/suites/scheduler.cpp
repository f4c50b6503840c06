#define CAF_SUITE scheduler

#include "actors/support/scheduler.hpp"
#include "messages/caf.hpp"

#include <caf/event_based_actor.hpp>
#include <caf/test/unit_test.hpp>

#include <pthread.h>

#include <future>
#include <latch>

namespace scheduler_tests {

constexpr std::size_t brief_at_once = 2;

struct two_thread_settings : caf::actor_system_config {
  explicit two_thread_settings(memactor::detail::log_sink log = {}) {
    memactor::detail::configure(*this, brief_at_once);
    memactor::detail::use_relay_scheduler(*this, std::move(log));
  }
};

/// An actor that takes one message, runs `work`, and ends.
caf::actor one_shot(caf::actor_system& system, bool may_block, const std::function<void()>& work) {
  const auto behavior = [work](caf::event_based_actor* self, int) -> caf::behavior {
    return {[self, work](int) {
      work();
      self->quit();
    }};
  };
  auto actor = system.spawn<caf::lazy_init>(behavior, 0);
  if (may_block) {
    memactor::detail::allow_to_block(*caf::actor_cast<caf::abstract_actor*>(actor));
  }
  return actor;
}

/// While it lives, a new thread asks for a stack that no machine has room for.
class refused_threads {
public:
  refused_threads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t greedy;
    pthread_attr_init(&greedy);
    pthread_attr_setstacksize(&greedy, std::size_t{1} << 60U);
    pthread_setattr_default_np(&greedy);
    pthread_attr_destroy(&greedy);
  }
  refused_threads(const refused_threads&) = delete;
  refused_threads& operator=(const refused_threads&) = delete;
  ~refused_threads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

private:
  pthread_attr_t usual_{};
};

bool comes_in_time(std::promise<void>& event) {
  return event.get_future().wait_for(std::chrono::seconds(60)) == std::future_status::ready;
}

CAF_TEST(a receiver runs although its sender goes on to block) {
  for (const bool receiver_may_block : {false, true}) {
    std::promise<void> received;
    bool was_received = false;
    {
      two_thread_settings settings;
      caf::actor_system system(settings);
      const auto receiver = one_shot(system, receiver_may_block, [&] { received.set_value(); });
      caf::anon_send(one_shot(system, true,
                              [&, receiver] {
                                caf::anon_send(receiver, 0);
                                was_received = comes_in_time(received);
                              }),
                     0);
    }
    CAF_CHECK(was_received);
  }
}

CAF_TEST(blocked actors hold up neither each other nor the rest) {
  constexpr int blockers = 12;
  std::latch all_blocked(blockers);
  std::latch released(1);
  std::promise<void> ran;
  two_thread_settings settings;
  caf::actor_system system(settings);
  for (int count = 0; count < blockers; ++count) {
    caf::anon_send(one_shot(system, true,
                            [&] {
                              all_blocked.count_down();
                              released.wait();
                            }),
                   0);
  }
  all_blocked.wait();
  caf::anon_send(one_shot(system, false, [&] { ran.set_value(); }), 0);
  CAF_CHECK(comes_in_time(ran));
  released.count_down();
}

CAF_TEST(a flood of actors that never block shares a few threads) {
  constexpr std::size_t actors = 300;
  std::atomic<std::size_t> running = 0;
  std::atomic<std::size_t> finished = 0;
  std::atomic<bool> was_crowded = false;
  const auto work = [&] {
    if (++running > brief_at_once) {
      was_crowded = true;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    --running;
    ++finished;
  };
  {
    two_thread_settings settings;
    caf::actor_system system(settings);
    for (std::size_t count = 0; count < actors; ++count) {
      caf::anon_send(one_shot(system, false, work), 0);
    }
  }
  CAF_CHECK_EQUAL(finished.load(), actors);
  CAF_CHECK(!was_crowded.load());
}

CAF_TEST(refused threads are logged once and every actor still runs) {
  constexpr int blockers = 32;
  std::atomic<int> refusals = 0;
  std::latch released(1);
  std::latch finished(blockers);
  {
    two_thread_settings settings([&](const memactor::log_entry& entry) {
      refusals += entry.event == "thread_refused" ? 1 : 0;
    });
    caf::actor_system system(settings);
    const refused_threads refusing;
    for (int count = 0; count < blockers; ++count) {
      caf::anon_send(one_shot(system, true,
                              [&] {
                                released.wait();
                                finished.count_down();
                              }),
                     0);
    }
    released.count_down();
    finished.wait();
  }
  CAF_CHECK_EQUAL(refusals.load(), 1);
}

} // namespace scheduler_tests
