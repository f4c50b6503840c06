#pragma once

#include <memactor/call.hpp>
#include <memactor/item.hpp>
#include <memactor/result.hpp>

#include <functional>
#include <map>
#include <memory>

namespace memactor {

enum class trace_type : std::uint8_t {
  write,
  tier_move,
  retrieval,
  rejection,
  restart,
  rollback,
  forget,
  purge,
  sweep,
  conflicts,
  compaction,
  /// Tells a subscriber, whatever its filter, how many events it lost (`counts["events"]`).
  missed,
};

std::string_view to_string(trace_type type);

/// Ids and counts, never content. Its only names are the bank's and the agent's.
struct trace_event {
  trace_type type = trace_type::write;
  timestamp time{};
  std::optional<std::string> bank{};
  std::optional<std::string> agent{};
  std::optional<std::string> op{};
  std::optional<std::string> transaction{};
  std::optional<std::uint64_t> seq{};
  /// At most 1,000; `counts["ids"]` is set when there were more.
  std::vector<std::string> ids{};
  std::vector<double> scores{};
  std::optional<memory_tier> from{};
  std::optional<memory_tier> to{};
  std::optional<error_code> code{};
  std::map<std::string, std::uint64_t> counts{};
  /// From `changes` only: where to go on from after this event.
  std::optional<std::string> cursor{};
};

struct trace_filter {
  /// Empty means all.
  std::vector<trace_type> types{};
  std::vector<std::string> banks{};
  /// How many events may wait for this subscriber before it misses some.
  std::uint64_t capacity = 4096;
};

using trace_callback = std::function<void(const trace_event&)>;

/// Keeps a callback subscribed. The callback runs on a thread of its own, one event at a time.
class subscription {
public:
  subscription() = default;
  explicit subscription(std::shared_ptr<void> owned) : owned_(std::move(owned)) {}

  /// Also done by the destructor. Delivers the events published so far, then waits for the callback
  /// to return, unless it is called from that callback.
  void cancel() { owned_.reset(); }

private:
  std::shared_ptr<void> owned_;
};

/// A callback that appends each event to a file as one line of JSON.
result<trace_callback> json_lines_sink(const std::string& path);

/// Reads the writes of every process from the store, as trace events. To follow the store, call it
/// again with each reply's `cursor`.
///
/// Needs the `read` role. Only reads.
struct changes_request {
  /// Absent: every bank that the caller may read.
  std::optional<std::string> bank{};
  /// Without a cursor: start at the store's first record, not at its end.
  bool from_start = false;
  page_options page{.limit = 1000};
  call_options call{};
};
struct changes_reply {
  std::vector<trace_event> events;
  /// Where to go on from. The feed has no end, so there always is one.
  std::string cursor;
  /// Whether more changes were already waiting.
  bool more = false;
};

} // namespace memactor

// clang-format off
#define MEMACTOR_TRACE_OPERATIONS(X) \
  X(changes)
// clang-format on
