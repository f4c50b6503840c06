#include "actors/supervisor.hpp"

namespace memactor::detail {

namespace {

/// There are so many retrievers for each that one tenant may use. An actor starts
/// only when all before it are busy.
constexpr std::size_t shares_in_pool = 8;

} // namespace

template <class Spawn>
supervised<std::invoke_result_t<Spawn>> supervisor::supervise(const char* name, Spawn spawn) {
  const auto report_restart = [&shared = shared_, name] {
    shared.trace->publish({.type = trace_type::restart, .time = shared.now(), .op = name});
  };
  return {std::move(spawn), report_restart};
}

supervisor::supervisor(caf::actor_system& system, services& shared, waiting_modes modes,
                       pool_sizes sizes)
    : shared_(shared), ledgers_(system, shared),
      directory_(supervise("directory", [&] { return spawn_directory(system, ledgers_); })),
      writer_(
          supervise("writer", [&, modes] { return spawn_writer(system, shared, modes.store); })),
      compressor_(supervise("compressor", [&] { return spawn_compressor(system, shared); })),
      extractor_(supervise("extractor", [&] { return spawn_extractor(system, shared); })),
      indexer_(
          supervise("indexer", [&, modes] { return spawn_indexer(system, shared, modes.store); })),
      sweeper_(supervise("sweeper", [&] { return spawn_sweeper(system, shared); })),
      lanes_(sizes.readers, sizes.readers * shares_in_pool / 4) {
  const auto fill = [&](auto& actors, std::size_t size, const char* name, auto spawn,
                        threading mode) {
    while (actors.size() < size) {
      actors.emplace_back(
          supervise(name, [&system, &shared, mode, spawn] { return spawn(system, shared, mode); }));
    }
  };
  fill(retrievers_, sizes.readers * shares_in_pool, "retriever", spawn_retriever, modes.store);
  fill(control_retrievers_, sizes.readers, "retriever", spawn_retriever, modes.store);
  fill(log_readers_, sizes.readers * (shared.store->is_remote() ? 1 : 2), "log_reader",
       spawn_log_reader, modes.store);
  fill(conversations_, sizes.readers, "conversation", spawn_conversation, modes.store);
  fill(model_workers_, sizes.model_workers, "model_worker", spawn_model_worker, modes.models);
  shared.actors = this;
  // These two work without being asked.
  directory_.get();
  sweeper_.get();
}

void supervisor::stop(const std::function<void(const caf::actor&)>& wait_for) {
  const auto retire_one = [&](const auto& kept) {
    if (const auto actor = kept.release()) {
      detail::tell(actor, retire{});
      wait_for(caf::actor_cast<caf::actor>(actor));
    }
  };
  const auto retire_all = [&](const auto& actors) {
    for (const auto& each : actors) {
      retire_one(each.actor);
    }
  };
  // Each actor stops only after those that may still wait for it.
  retire_all(conversations_);
  retire_one(compressor_);
  retire_one(extractor_);
  retire_one(indexer_);
  retire_one(sweeper_);
  retire_one(directory_);
  retire_all(model_workers_);
  retire_all(retrievers_);
  retire_all(control_retrievers_);
  retire_all(log_readers_);
  retire_one(writer_);
}

void supervisor::tell(const drop_conversations& message) {
  for (const auto& each : conversations_) {
    detail::tell(each.actor.if_started(), message);
  }
}

void supervisor::send_query(actor_self self, query_request message,
                            completion<reply_of<query_request>> done) {
  // An actor must send while it runs, so its request cannot wait in a lane. Each has few.
  if (self != nullptr) {
    send_to_idlest(retrievers_, self, std::move(message), std::move(done));
    return;
  }
  if (message.tenant == control_tenant) {
    send_to_idlest(control_retrievers_, self, std::move(message), std::move(done));
    return;
  }
  const auto lane = message.tenant;
  auto answered = [this, lane, done = std::move(done)](result<reply_of<query_request>> outcome) {
    lanes_.leave(lane);
    done(std::move(outcome));
  };
  lanes_.enter(lane, [this, message = std::move(message), answered = std::move(answered),
                      waiting = counted_in(shared_.gauges.reads)]() mutable {
    waiting.reset();
    send_to_idlest(retrievers_, nullptr, std::move(message), std::move(answered));
  });
}

std::shared_ptr<void> supervisor::counted_in(std::atomic<std::size_t>& count) {
  ++count;
  return {&count, [](std::atomic<std::size_t>* counted) { --*counted; }};
}

conversation_actor supervisor::conversation_for(std::string_view bank,
                                                std::string_view session) const {
  const auto place = quick_hash(session, quick_hash(bank)) % conversations_.size();
  return conversations_[place].actor.get();
}

} // namespace memactor::detail
