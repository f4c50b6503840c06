// Claims and watchers, against appends in the same run.

#include "bench/bench.hpp"

#include <atomic>

namespace memactor::bench {
namespace {

using steady = std::chrono::steady_clock;

constexpr std::size_t team_size = 32;
constexpr std::size_t task_count = 10'000;
constexpr std::size_t team_rounds = 5;

runtime open_for_team() {
  auto memory = unwrap(runtime::open({.store = fresh_path()}));
  for (std::size_t worker = 0; worker < team_size; ++worker) {
    unwrap(memory.grant(
        {.bank = "team", .grantee = std::to_string(worker), .role = agent_role::write}));
  }
  return memory;
}

new_item numbered_task(std::size_t number) {
  return {fmt::format("Check page {} of the report for wrong figures", number), {.tags = {"task"}}};
}

/// The workers append the tasks one by one, and then drain them. Gives both rates.
std::pair<double, double> append_then_drain() {
  const auto memory = open_for_team();
  const auto appending = seconds_for([&] {
    on_threads(team_size, [&](std::size_t worker) {
      const auto own = memory.as_agent(std::to_string(worker));
      for (auto task = worker; task < task_count; task += team_size) {
        unwrap(own.append({"team", {numbered_task(task)}}));
      }
    });
    // This waits for the index to hold everything.
    unwrap(memory.status({.bank = "team"}));
  });
  std::atomic<std::size_t> claims = 0;
  const auto draining = seconds_for([&] {
    on_threads(team_size, [&](std::size_t worker) {
      const auto own = memory.as_agent(std::to_string(worker));
      const claim_request next{.bank = "team", .filter = {.tags = {"task"}}};
      while (const auto claim = unwrap(own.claim(next)).claim) {
        ++claims;
        unwrap(own.release_claim({.bank = "team", .claim = *claim, .done = true}));
      }
    });
  });
  require(claims == task_count, "each task is claimed once");
  return {task_count / appending, task_count / draining};
}

double microseconds_since(steady::time_point start) {
  return std::chrono::duration<double, std::micro>(steady::now() - start).count();
}

/// From the start of an append: until its receipt while nobody watches, and until a watcher that
/// was waiting has the item. The two take turns. Gives their medians.
std::pair<double, double> append_and_wake() {
  constexpr std::size_t samples = 500;
  constexpr std::chrono::milliseconds time_to_settle(2);
  const auto memory = open_for_team();
  std::vector<double> appends;
  std::vector<double> wakes;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    std::this_thread::sleep_for(time_to_settle);
    auto start = steady::now();
    const auto alone = unwrap(memory.append({"team", {numbered_task(sample)}}));
    appends.push_back(microseconds_since(start));

    auto watcher = std::async(std::launch::async, [&] {
      const auto news = unwrap(memory.watch(
          {.bank = "team", .filter = {.tags = {"task"}}, .cursor = alone.ids[0], .wait_ms = 5000}));
      require(news.items.size() == 1, "the watcher gets the item");
      return steady::now();
    });
    std::this_thread::sleep_for(time_to_settle);
    start = steady::now();
    unwrap(memory.append({"team", {numbered_task(sample)}}));
    wakes.push_back(std::chrono::duration<double, std::micro>(watcher.get() - start).count());
  }
  return {median(appends), median(wakes)};
}

} // namespace

void teams() {
  std::vector<double> append_rates;
  std::vector<double> drain_rates;
  for (std::size_t round = 0; round < team_rounds; ++round) {
    const auto [appends, drains] = append_then_drain();
    append_rates.push_back(appends);
    drain_rates.push_back(drains);
  }
  fmt::print("{} workers, {} tasks: {:.0f} appends a second, {:.0f} tasks claimed and finished\n",
             team_size, task_count, median(append_rates), median(drain_rates));
  judge("draining against appending", median(drain_rates) / median(append_rates), 0.25);
  const auto [append, wake] = append_and_wake();
  fmt::print("an append takes {:.0f} us; a watcher has the item after {:.0f} us\n", append, wake);
  judge_at_most("waking against an append", wake / append, 2);
}

} // namespace memactor::bench
