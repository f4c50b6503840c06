#pragma once

#include "messages/trace_bus.hpp"
#include "trace/queue.hpp"

#include <atomic>
#include <shared_mutex>
#include <variant>

namespace memactor::detail {

/// The door to the trace bus, for any thread. It spares publishers the events that nobody wants,
/// and keeps the bus's mailbox bounded.
class trace_port : public std::enable_shared_from_this<trace_port> {
public:
  using bus_message = std::variant<trace_notice, trace_join, trace_leave>;

  /// Null disconnects, after which publishing does nothing.
  void connect(std::function<void(bus_message)> bus);

  /// `keeper` gets the events of reads and compactions too, on the publisher's thread. Call it
  /// before anything is published.
  void keep_with(std::function<void(const trace_event&)> keeper);

  bool wants(trace_type type) const { return ((wanted_ | kept_) & bit_of(type)) != 0; }
  void publish(trace_event event);
  subscription subscribe(trace_callback callback, trace_filter filter);

  std::uint64_t waiting() const { return in_flight_; }

  /// For the bus, once for each notice. Returns how many were dropped at the door since the last.
  std::uint64_t received();

private:
  class subscriber;
  bool send(bus_message message);
  void count_interest(std::uint32_t types, int change);

  std::function<void(const trace_event&)> keeper_;
  std::uint32_t kept_ = 0;
  std::shared_mutex mutex_;
  std::function<void(bus_message)> bus_;
  std::array<int, 32> interest_{};
  std::atomic<std::uint32_t> wanted_ = 0;
  std::atomic<std::uint64_t> in_flight_ = 0;
  std::atomic<std::uint64_t> dropped_ = 0;
};

} // namespace memactor::detail
