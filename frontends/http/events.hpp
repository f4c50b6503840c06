#pragma once

#include "frontends/http/guard.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace memactor::frontend {

/// Server-sent events. Commits come from the store's log, so they cover every process and resume
/// from any point. This runtime's other events come from a ring of the latest.
class event_feed {
public:
  event_feed(runtime memory, const web_guard& guard) : memory_(std::move(memory)), guard_(guard) {}

  /// Throws `refusal`.
  web_reply open(const web_request& head, const caller& who);

private:
  class follower;

  void take(const trace_event& event);

  runtime memory_;
  const web_guard& guard_;
  /// Tells this server's ring from that of an earlier one.
  const std::string instance_ = new_secret().substr(0, 8);
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<const trace_event>> ring_;
  /// How many events have entered the ring.
  std::uint64_t taken_ = 0;
  /// Also counts commits.
  std::uint64_t stirred_ = 0;
  /// Not before the first client, since watching tier moves makes writes dearer.
  std::once_flag subscribed_;
  subscription subscription_;
};

} // namespace memactor::frontend
