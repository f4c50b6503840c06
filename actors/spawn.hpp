#pragma once

// How to start each of the runtime's actors.

#include "actors/environment.hpp"
#include "actors/supervised.hpp"
#include "messages/protocols.hpp"
#include "persistence/replay.hpp"

namespace memactor::detail {

/// Whether an actor that blocks gets a thread of its own. A deterministic scheduler wants none.
enum class threading : std::uint8_t { detached, scheduled };

/// What a ledger tells its directory without a message.
using memory_gauge = std::shared_ptr<std::atomic<std::size_t>>;

/// The directory's table is shared, so that an order goes straight to its ledger: a hop through a
/// mailbox would cost a lone writer a tenth of its time.
struct directory_routes {
  /// Any thread may call these. They start the ledger if need be.
  std::function<void(write_ptr)> write;
  std::function<void(view_order_ptr)> view;
  /// The table outlives the actor, and a new actor takes over the ledgers that are running.
  std::function<directory_actor()> spawn_actor;
};

struct tier_actors {
  working_actor working;
  session_actor session;
  semantic_actor semantic;
};

writer_actor spawn_writer(caf::actor_system& system, environment& env, threading mode);
retriever_actor spawn_retriever(caf::actor_system& system, threading mode);
directory_routes make_directory(caf::actor_system& system, environment& env,
                                const supervised<writer_actor>& writer);
ledger_actor spawn_ledger(caf::actor_system& system, environment& env,
                          const supervised<writer_actor>& writer, const std::string& bank,
                          const memory_gauge& gauge);
/// They end with their last handle.
tier_actors spawn_tiers(caf::actor_system& system, environment& env, woken_bank bank);
compressor_actor spawn_compressor(caf::actor_system& system, environment& env);
sweeper_actor spawn_sweeper(caf::actor_system& system, environment& env,
                            const supervised<directory_actor>& directory);

} // namespace memactor::detail
