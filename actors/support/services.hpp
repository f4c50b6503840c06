#pragma once

#include "actors/support/event_log.hpp"
#include "actors/support/read_log.hpp"
#include "actors/support/scan_turns.hpp"
#include "actors/support/shortlists.hpp"
#include "persistence/record_cache.hpp"
#include "persistence/session_folder.hpp"
#include "providers/language_models.hpp"
#include "providers/search_models.hpp"
#include "trace/port.hpp"

namespace memactor::detail {

class supervisor;

/// What a node of a cluster knows of who owns which bank. Thread-safe, and it never waits.
class bank_ownership {
public:
  virtual ~bank_ownership() = default;
  virtual std::uint64_t node_id() const = 0;
  virtual bool owns(std::string_view bank) const = 0;
  /// For when the store has shown that knowledge to be old.
  virtual void look_again() = 0;
};

/// The grants on `*`, which every ledger needs. Thread-safe.
class wildcard_grants {
public:
  /// Reads the store. It includes every grant that was acknowledged before the call.
  grant_table current(record_log& store);

private:
  std::mutex mutex_;
  bank_state state_;
};

/// How much work is waiting, kept here so that asking adds to no queue.
struct load_gauges {
  std::atomic<std::size_t> appends = 0;
  std::atomic<std::size_t> reads = 0;
  std::atomic<std::size_t> compactions = 0;
  std::atomic<std::size_t> live_banks = 0;
  std::atomic<std::size_t> bank_bytes = 0;
  /// The banks on which requests wait for news.
  std::atomic<std::size_t> watched_banks = 0;
};

/// What all actors of one runtime share. Each member is constant or thread-safe.
struct services {
  services(config given, std::shared_ptr<log_store> opened)
      : settings(std::move(given)), store(std::move(opened)),
        records(*store, settings.memory.cache_bytes) {
    if (settings.audit.keep_events) {
      trace->keep_with([this](const trace_event& event) { events.add(event); });
    }
  }

  timestamp now() const { return settings.clock ? settings.clock() : system_now(); }

  /// For a call that starts now.
  deadline deadline_for(const call_options& call) const;

  bool searches_with_models() const {
    return !searchers.embedder_name().empty() || searchers.reranks();
  }
  bool has_models() const { return models.configured() || searches_with_models(); }

  /// Ends a wait for a model when the runtime closes.
  cancellation when_closing() const {
    return [flag = closing] { return flag->load(); };
  }

  /// Whether the bank's background work is this runtime's to do.
  bool tends(std::string_view bank) const {
    return ownership == nullptr || ownership.load()->owns(bank);
  }

  /// The reader keeps a reference to the snapshot.
  reader read(const bank_snapshot& snapshot, item_filter filter = {}, seq_t first_wanted = 1) {
    return {snapshot, std::move(filter), settings, records, first_wanted};
  }

  const config settings;
  const std::shared_ptr<log_store> store;
  record_cache records;
  wildcard_grants wildcard;
  read_log reads;
  event_log events;
  shortlist_table shortlists;
  load_gauges gauges;
  scan_turns scans;
  language_models models{settings};
  search_models searchers{settings};
  /// Names this runtime in the store's claims.
  const std::uint64_t holder = quick_hash(random_bytes(sizeof(holder)));
  const std::shared_ptr<trace_port> trace = std::make_shared<trace_port>();
  const std::string session_folder = session_folder_of(settings.store, settings.session_files);
  /// Set when the runtime begins to close.
  const std::shared_ptr<std::atomic<bool>> closing = std::make_shared<std::atomic<bool>>(false);
  /// The actors' addresses. It is set before any of them starts.
  supervisor* actors = nullptr;
  /// Null unless this runtime is a node of a cluster.
  std::atomic<bank_ownership*> ownership = nullptr;
};

/// All of a session that the caller is cleared for, whatever the redaction settings say.
inline item_filter whole_session(const std::string& name) {
  return {.max_sensitivity = sensitivity_level::restricted, .session = name};
}

/// Facts' old versions too.
inline item_filter with_superseded(item_filter filter = {}) {
  filter.include_superseded = true;
  return filter;
}

} // namespace memactor::detail
