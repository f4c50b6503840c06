#pragma once

#include <memactor/call.hpp>
#include <memactor/ledger.hpp>
#include <memactor/result.hpp>

#include <array>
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
  /// Tells a subscriber, whatever its filter, how many events it lost (`counts["events"]`), or how
  /// many ids the event before it had no room for (`counts["ids"]`).
  missed,
  /// A task was claimed, or its claim was renewed or released. `counts` says which.
  claim,
  /// A claim's lease ran out.
  lapse,
};

std::string_view to_string(trace_type type);

/// The types of the events that commits cause, which `changes` finds in the store.
inline constexpr std::array commit_types{trace_type::write,  trace_type::rollback,
                                         trace_type::forget, trace_type::sweep,
                                         trace_type::claim,  trace_type::lapse};
/// The types that it finds too with `audit.keep_events`.
inline constexpr std::array kept_types{trace_type::retrieval, trace_type::compaction};

/// Ids, counts and names, never content.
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

  /// The same in every event that one call caused.
  std::optional<std::string> call_id{};
  std::optional<std::string> session{};
  std::optional<std::string> cycle{};
  /// From the call's `traceparent`.
  std::optional<std::string> trace_id{};
  /// From the start of the call until the event.
  std::optional<double> duration_ms{};
  /// For a rejection: the error's message.
  std::optional<std::string> reason{};
  /// For the retrieval that made a prompt.
  std::optional<std::string> prompt_id{};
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

/// Narrows the events of `changes`. Every condition that is set must hold.
struct event_filter {
  /// Empty means all.
  std::vector<trace_type> types{};
  /// The agent whose call caused it.
  std::optional<std::string> author{};
  std::optional<std::string> session{};
  std::optional<std::string> in_cycle{};
  std::optional<std::string> call_id{};
  std::optional<std::string> trace_id{};
  std::optional<timestamp> since{};
  std::optional<timestamp> until{};
};

/// Reads the writes of every process from the store, as trace events, and with `audit.keep_events`
/// their reads, prompts and compactions too. To follow the store, call it again with each reply's
/// `cursor`. A page may be empty although there is `more`.
///
/// Needs the `read` role. Only reads.
struct changes_request {
  /// Absent: every bank that the caller may read.
  std::optional<std::string> bank{};
  /// Without a cursor: start at the store's first record, not at its end.
  bool from_start = false;
  page_options page{.limit = 1000};
  call_options call{};
  /// `newest` pages backwards, from the cursor or from the end.
  list_order order = list_order::oldest;
  event_filter filter{};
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
