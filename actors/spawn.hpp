#pragma once

// How to start each actor. The supervisor calls these, but for a bank's ledger and tiers.

#include "actors/support/services.hpp"
#include "messages/protocols.hpp"

namespace memactor::detail {

class ledger_table;

enum class threading : std::uint8_t {
  /// The actor never waits. Under a deterministic scheduler, all count as such.
  scheduled,
  /// It waits for the store, and the scheduler keeps that from holding up any other.
  blocking,
  /// It waits for a model, on a thread of its own, which keeps the model's connections and buffers.
  detached,
};

/// How much memory a bank holds. Its ledger writes it, and the directory reads it.
using memory_gauge = std::shared_ptr<std::atomic<std::size_t>>;

struct tier_actors {
  working_actor working;
  session_actor session;
  semantic_actor semantic;
};

// These never wait.

directory_actor spawn_directory(caf::actor_system& system, ledger_table& ledgers);
ledger_actor spawn_ledger(caf::actor_system& system, services& shared, const std::string& bank,
                          const memory_gauge& gauge);
/// They end with their last handle.
tier_actors spawn_tiers(caf::actor_system& system, services& shared,
                        const std::shared_ptr<woken_bank>& bank);
compressor_actor spawn_compressor(caf::actor_system& system, services& shared);
sweeper_actor spawn_sweeper(caf::actor_system& system, services& shared);
extractor_actor spawn_extractor(caf::actor_system& system, services& shared);
/// Also connects the port to it.
trace_bus_actor spawn_trace_bus(caf::actor_system& system, trace_port& port);

// These wait for the store or for a model.

writer_actor spawn_writer(caf::actor_system& system, services& shared, threading mode);
log_reader_actor spawn_log_reader(caf::actor_system& system, services& shared, threading mode);
retriever_actor spawn_retriever(caf::actor_system& system, services& shared, threading mode);
conversation_actor spawn_conversation(caf::actor_system& system, services& shared, threading mode);
indexer_actor spawn_indexer(caf::actor_system& system, services& shared, threading mode);
model_worker_actor spawn_model_worker(caf::actor_system& system, services& shared, threading mode);

} // namespace memactor::detail
