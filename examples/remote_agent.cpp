// An agent that is a CAF actor on a machine of its own. It has the same typed handle as one inside
// a node, and hears the events of the whole cluster.
//
//     remote_agent cluster://HOST:PORT [CERTIFICATES]

#include <memactor/actors.hpp>

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <future>
#include <iostream>

using namespace memactor;

namespace {

const std::vector<std::string> banks{"design", "research", "sales", "support", "testing"};

trace_subscriber::behavior_type listener(trace_subscriber::pointer /*self*/,
                                         std::promise<void>* heard_all) {
  return {[heard_all, heard = std::size_t{0}](const trace_event& event) mutable {
    std::cout << to_string(event.type) << " in " << event.bank.value_or("no bank") << '\n';
    if (++heard == banks.size()) {
      heard_all->set_value();
    }
  }};
}

/// Says what went wrong, if anything did.
std::optional<std::string> talk_to(const runtime& cluster) {
  std::promise<void> heard_all;
  const auto heard = heard_all.get_future();
  caf::actor_system_config settings;
  caf::actor_system system(settings);
  const memory_actor memory = spawn_memory_actor(system, cluster);
  const auto watching = subscribe(cluster, system.spawn(listener, &heard_all),
                                  {.types = {trace_type::write}, .banks = banks});

  const caf::scoped_actor agent(system);
  std::optional<std::string> problem;
  for (const auto& bank : banks) {
    const append_request note{.bank = bank, .items = {{"The launch moved to May"}}};
    agent->request(memory, caf::infinite, note)
        .receive(
            [&](const result<append_reply>& stored) {
              if (!stored) {
                problem = stored.error().message;
              }
            },
            [&](const caf::error& failure) { problem = system.render(failure); });
    if (problem) {
      return problem;
    }
  }
  if (heard.wait_for(std::chrono::seconds(30)) != std::future_status::ready) {
    return "the writes were stored, but not all of their events came";
  }
  return std::nullopt;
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
  if (const auto problem = cluster ? talk_to(*cluster) : cluster.error().message) {
    std::cerr << "remote_agent: " << *problem << '\n';
    return 1;
  }
  return 0;
}
