#pragma once

#include "actors/admission.hpp"
#include "actors/read_log.hpp"
#include "core/prompt/handover_cache.hpp"
#include "persistence/record_cache.hpp"
#include "persistence/session_folder.hpp"
#include "providers/language_models.hpp"
#include "providers/search_models.hpp"
#include "trace/port.hpp"

namespace memactor::detail {

class membership;

/// How code that knows nothing of CAF reaches the actors.
class switchboard {
public:
  virtual ~switchboard() = default;
  virtual void send(write_ptr order) = 0;
  virtual void send(view_order_ptr order) = 0;
  /// To the retriever with the least to do.
  virtual void to_retriever(chore work) = 0;
  /// For work that waits on a model.
  virtual void to_consultant(chore work) = 0;
  virtual void to_writer(chore work) = 0;
  virtual void send(compact_order_ptr order) = 0;
};

/// The grants on `*`, which every ledger needs.
class wildcard_grants {
public:
  /// Includes every grant that was acknowledged before the call.
  grant_table current(log_store& store);

private:
  std::mutex mutex_;
  bank_state state_;
};

/// What the actors say of themselves, so that asking adds to no queue.
struct load_gauges {
  std::atomic<std::size_t> appends = 0;
  std::atomic<std::size_t> reads = 0;
  std::atomic<std::size_t> compactions = 0;
  std::atomic<std::size_t> live_banks = 0;
  std::atomic<std::size_t> bank_bytes = 0;
};

/// What all actors of one runtime share. Each member is constant or thread-safe.
struct environment {
  environment(config given, std::shared_ptr<log_store> opened)
      : settings(std::move(given)), store(std::move(opened)),
        records(*store, settings.memory.cache_bytes),
        gate(std::make_shared<admission>(settings.limits)) {}

  timestamp now() const { return settings.clock ? settings.clock() : system_now(); }
  deadline deadline_for(const call_options& call) const {
    return deadline_of(call, settings.limits);
  }
  bool consults_models() const {
    return models.configured() || !searchers.embedder_name().empty() || searchers.reranks();
  }
  /// Ends the wait for a model when the runtime closes.
  cancellation closing() const {
    return [gate = gate] { return gate->closed(); };
  }

  /// Whether the bank's background work is this runtime's to do.
  bool tends(std::string_view bank) const;

  /// Drops what an erase record covers from every cache.
  void drop_cached(bank_id bank, const header& erasure) {
    records.erase(bank, erasure);
    handovers.clear();
  }

  /// Hands a checkpoint to the writer. Losing one costs only time.
  void save_checkpoint(bank_id bank, derived_blob blob, seq_t made_at);

  const config settings;
  const std::shared_ptr<log_store> store;
  record_cache records;
  handover_cache handovers;
  wildcard_grants wildcard;
  read_log reads;
  load_gauges gauges;
  language_models models{settings};
  search_models searchers{settings};
  /// Names this runtime in the store's claims.
  const std::uint64_t holder = quick_hash(random_bytes(sizeof(holder)));
  const std::shared_ptr<admission> gate;
  const std::shared_ptr<trace_port> trace = std::make_shared<trace_port>();
  /// Tells the sweeper that an erasure may still be only hidden.
  std::atomic<bool> purge_owed = false;
  const std::string session_folder = session_folder_of(settings.store, settings.session_files);
  /// The session files reflect the store's changes up to here.
  std::atomic<std::uint64_t> session_files_position = 0;
  switchboard* actors = nullptr;
  /// Null unless this runtime is a node of a cluster.
  membership* cluster = nullptr;
};

} // namespace memactor::detail
