#pragma once

#include "frontends/http/guard.hpp"

#include <deque>
#include <set>

namespace memactor::frontend {

/// The latest of this runtime's events that are not commits.
struct recent_events {
  std::deque<std::shared_ptr<const trace_event>> ring;
  /// How many events have entered the ring.
  std::uint64_t taken = 0;
};

/// The log, for one round of the feed. Clients at one place with the same rights share one read.
class log_pages {
public:
  explicit log_pages(const runtime& memory) : memory_(memory) {}

  /// The cursor at the end of the whole log, if the store answers.
  const std::optional<std::string>& end();
  const result<changes_reply>& read(const changes_request& request);

private:
  using name = std::optional<std::string>;

  const runtime& memory_;
  bool asked_for_end_ = false;
  std::optional<std::string> end_;
  /// By agent, bank and cursor.
  std::map<std::tuple<name, name, name>, result<changes_reply>> pages_;
};

/// One client's place in the log and in the ring, and the text that it gets next.
class event_follower {
public:
  /// `instance` names the ring, which `taken` events have entered by now. Throws `failure`.
  event_follower(const runtime& memory, const web_request& head, const caller& who,
                 std::string instance, std::uint64_t taken);

  /// The first part, which tells the client its place.
  std::string opening() const;
  /// Empty if there is nothing to send.
  std::string next_part(log_pages& log, const recent_events& recent);
  /// Whether the log had more than the last part took.
  bool is_behind() const { return is_behind_; }
  /// Whether its agent has lost the right to read the bank.
  bool denied() const { return denied_; }

private:
  void resume_after(const std::string& id);
  std::string next_commits(log_pages& log);
  std::string next_recent(const recent_events& recent);
  bool may_see(const trace_event& event) const;
  std::string text_of(const trace_event& event) const;
  std::string place() const;

  std::string instance_;
  changes_request log_;
  std::vector<trace_type> types_;
  /// The count of the ring's events that it has passed.
  std::uint64_t next_;
  /// Where the whole log ended when it last caught up.
  std::optional<std::string> caught_up_at_;
  std::chrono::steady_clock::time_point last_sent_ = std::chrono::steady_clock::now();
  /// After a read that took too long, it leaves the log alone until then.
  std::chrono::steady_clock::time_point resting_until_;
  bool is_behind_ = false;
  bool lost_place_ = false;
  bool denied_ = false;
};

} // namespace memactor::frontend
