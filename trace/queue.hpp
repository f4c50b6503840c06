#pragma once

#include "core/base/time.hpp"

#include <memactor/trace.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

namespace memactor::detail {

/// The bounded queue between the bus and one subscriber. When it is full, new events are counted
/// instead of kept, and the count takes their place.
class trace_queue {
public:
  explicit trace_queue(trace_filter filter) : filter_(std::move(filter)) {}

  /// One bit for each type that the subscriber wants.
  std::uint32_t types() const;

  void offer(const std::shared_ptr<const trace_event>& event);
  /// For another process's events, among which are its own counts of missed ones.
  void pass_on(const std::shared_ptr<const trace_event>& event);
  void count_missed(std::uint64_t events);
  /// The subscriber gets a moment more for what is queued.
  void close();

  /// Calls the subscriber until the queue is closed and done.
  void serve(const trace_callback& callback);

private:
  struct slot {
    std::shared_ptr<const trace_event> event;
    std::uint64_t missed_before = 0;
  };
  /// Blocks. Nothing at the end.
  std::optional<slot> take();

  trace_filter filter_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<slot> slots_;
  std::uint64_t missed_ = 0;
  std::optional<deadline> closing_;
};

/// An event that another process sent. Text that is none reads as one missed event.
std::shared_ptr<const trace_event> read_remote_event(std::string_view text);

inline std::uint32_t bit_of(trace_type type) { return 1U << static_cast<unsigned>(type); }

} // namespace memactor::detail
