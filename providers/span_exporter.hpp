#pragma once

#include "providers/http.hpp"

#include <memactor/config.hpp>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace memactor::detail {

struct span {
  std::string name;
  /// Each value is text or a whole number.
  boost::json::object attributes{};
  timestamp began = system_now();
  timestamp ended = began;
  /// Hex. Empty for a span that starts a trace.
  std::string trace_id{};
  std::string parent_id{};
  bool failed = false;
  /// What the caller's trace context says, if there is one.
  std::optional<bool> parent_is_sampled{};
};

/// Sends spans in batches over OTLP/HTTP, from a thread of its own. Thread-safe.
class span_exporter {
public:
  span_exporter(const telemetry_config& settings, std::string_view version);
  span_exporter(const span_exporter&) = delete;
  span_exporter& operator=(const span_exporter&) = delete;
  /// Takes a moment to send what is waiting.
  ~span_exporter();

  /// Never waits. While the queue is full, spans are dropped, and the next batch says how many.
  void add(span finished);

private:
  bool is_sampled(const span& finished) const;
  void run();
  std::string body_of(const std::deque<std::string>& spans, std::uint64_t dropped) const;

  http_request request_;
  const telemetry_config settings_;
  boost::json::object resource_;
  std::string version_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::uint64_t dropped_ = 0;
  deadline give_up_at_ = deadline::max();
  std::thread thread_;
};

} // namespace memactor::detail
