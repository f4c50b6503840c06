#pragma once

#include "frontends/http/event_follower.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace memactor::frontend {

/// Server-sent events. Commits come from the store's log, so they cover every process and resume
/// from any point. This runtime's other events come from a ring of the latest.
///
/// One thread feeds all clients, in rounds. A round serves those that have taken their last part,
/// so a slow client holds up no other, and nothing piles up for it.
class event_feed {
public:
  event_feed(runtime memory, const web_guard& guard);
  event_feed(const event_feed&) = delete;
  event_feed& operator=(const event_feed&) = delete;
  ~event_feed();

  /// Blocks while it asks the store. Throws `failure`. The feed must outlive the reply.
  web_reply open(const web_request& head, const caller& who);

private:
  class client;
  using client_ptr = std::shared_ptr<client>;

  void take(const trace_event& event);
  void feed_until_stopped();
  void feed(const std::vector<client_ptr>& hungry, const recent_events& recent);

  runtime memory_;
  const web_guard& guard_;
  /// Tells this server's ring from that of an earlier one.
  const std::string instance_ = new_secret().substr(0, 8);

  /// Guards the members from here to `stopping_`, and each client's handler.
  std::mutex mutex_;
  std::condition_variable changed_;
  recent_events recent_;
  /// The clients that wait for their next part.
  std::set<client_ptr> hungry_;
  /// Whether something happened that the next round should not wait to see.
  bool stirred_ = false;
  bool stopping_ = false;

  /// Not before the first client, since watching tier moves makes writes dearer.
  std::once_flag subscribed_;
  subscription subscription_;
  std::thread feeder_;
};

} // namespace memactor::frontend
