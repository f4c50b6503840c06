#include "frontends/http/events.hpp"

#include "frontends/changes.hpp"
#include "frontends/field_names.hpp"
#include "frontends/support.hpp"

#include <re2/re2.h>

#include <thread>

namespace memactor::frontend {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t ring_events = 4096;
/// How soon another process's commit shows.
constexpr auto log_poll_interval = 200ms;
/// Keeps a busy store from being asked once for each commit.
constexpr auto gathering_pause = 10ms;
constexpr auto heartbeat_interval = 15s;

bool is_commit(trace_type type) { return std::ranges::count(commit_types, type) != 0; }

std::vector<trace_type> types_named(std::string_view list) {
  const auto words = split(list, ',');
  const boost::json::object fields{{"types", boost::json::array(words.begin(), words.end())}};
  const auto filter = from_json<trace_filter>(fields);
  if (!filter) {
    throw refusal(respelt(filter.error(), {{"types[]", "'type'"}}, fields));
  }
  return filter->types;
}

} // namespace

/// One client's place in both sources.
class event_feed::follower {
public:
  follower(event_feed& feed, const web_request& head, const caller& who)
      : feed_(feed), head_(head) {
    log_.call = {.agent = who.agent, .traceparent = untraced};
    auto resume = head.header("last-event-id");
    for (const auto& [name, value] : head.query) {
      if (name == "bank") {
        log_.bank = value;
      } else if (name == "type") {
        types_ = types_named(value);
      } else if (name == "after") {
        resume = resume.value_or(value);
      } else {
        refuse("the event stream takes only the parameters bank, type and after");
      }
    }
    {
      const std::scoped_lock lock(feed_.mutex_);
      next_ = feed_.taken_;
    }
    if (resume && !resume->empty()) {
      resume_after(*resume);
    }
    // This also refuses a bank that the caller may not read, while a status can still be sent.
    const auto end = end_of_log(feed_.memory_, log_);
    lost_place_ = log_.page.cursor && is_beyond(*log_.page.cursor, end);
    log_.page.cursor = lost_place_ ? end : log_.page.cursor.value_or(end);
  }

  void run(const part_writer& write) {
    auto last_sent = std::chrono::steady_clock::now();
    for (auto text = fmt::format("retry: 1000\nid: {}\n\n", place()); write(text);) {
      const auto now = std::chrono::steady_clock::now();
      last_sent = text.empty() ? last_sent : now;
      text = next_events();
      // Asked after the events were read, so that none outlives a revocation.
      if (!text.empty() || now - last_sent > heartbeat_interval) {
        if (!still_allowed()) {
          return;
        }
        text = text.empty() ? fmt::format("id: {}\n\n", place()) : text;
      }
      if (ended_) {
        return;
      }
    }
  }

private:
  void resume_after(const std::string& id) {
    static const RE2 form(R"((\d{1,19}(?:_\w{10})?)(?:\.(\w+)\.(\d{1,18}))?)");
    std::string position;
    std::string instance;
    std::string next;
    if (!RE2::FullMatch(id, form, &position, &instance, &next)) {
      refuse("Last-Event-ID must be the id of an earlier event, or 0 for the start of the log");
    }
    log_.page.cursor = position;
    next_ = instance == feed_.instance_ ? std::min<std::uint64_t>(std::stoull(next), next_) : next_;
  }

  bool still_allowed() const {
    try {
      return feed_.guard_.identify(head_).has_value();
    } catch (const refusal&) {
      return false;
    }
  }

  std::string place() const {
    return fmt::format("{}.{}.{}", *log_.page.cursor, feed_.instance_, next_);
  }

  std::string text_of(const trace_event& event) const {
    const bool wanted = types_.empty() || event.type == trace_type::missed ||
                        std::ranges::count(types_, event.type) != 0;
    return wanted ? fmt::format("id: {}\nevent: {}\ndata: {}\n\n", place(), to_string(event.type),
                                write_json(to_json(event)))
                  : "";
  }

  /// An agent gets only what its own calls caused: other ids may be above its clearance.
  bool may_see(const trace_event& event) const {
    return event.type == trace_type::missed ||
           ((!log_.bank || event.bank == log_.bank) &&
            (!log_.call.agent || event.agent == log_.call.agent));
  }

  std::string next_events() {
    std::unique_lock lock(feed_.mutex_);
    if (!more_) {
      feed_.changed_.wait_for(lock, log_poll_interval, [&] { return feed_.stirred_ != stirred_; });
      lock.unlock();
      std::this_thread::sleep_for(gathering_pause);
      lock.lock();
    }
    stirred_ = feed_.stirred_;
    const auto kept = std::min<std::uint64_t>(feed_.taken_ - next_, feed_.ring_.size());
    const auto lost = feed_.taken_ - next_ - kept;
    const std::vector local(feed_.ring_.end() - static_cast<std::ptrdiff_t>(kept),
                            feed_.ring_.end());
    lock.unlock();

    auto text = next_commits();
    if (std::exchange(lost_place_, false) || lost > 0) {
      next_ += lost;
      text += text_of({.type = trace_type::missed,
                       .time = system_time(),
                       .counts = {{"events", std::max<std::uint64_t>(lost, 1)}}});
    }
    for (const auto& event : local) {
      ++next_;
      text += may_see(*event) ? text_of(*event) : "";
    }
    return text;
  }

  std::string next_commits() {
    const auto page = feed_.memory_.changes(log_);
    more_ = page && page->more;
    if (!page) {
      ended_ = page.error().code == error_code::denied;
      return "";
    }
    std::string text;
    for (const auto& event : page->events) {
      log_.page.cursor = event.cursor;
      text += text_of(event);
    }
    log_.page.cursor = page->cursor;
    return text;
  }

  event_feed& feed_;
  web_request head_;
  changes_request log_;
  std::vector<trace_type> types_;
  /// The count of the ring's events that it has passed.
  std::uint64_t next_ = 0;
  std::uint64_t stirred_ = 0;
  bool more_ = true;
  bool lost_place_ = false;
  bool ended_ = false;
};

web_reply event_feed::open(const web_request& head, const caller& who) {
  std::call_once(subscribed_, [this] {
    subscription_ = memory_.subscribe([this](const trace_event& event) { take(event); });
  });
  return {.content_type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = [client = std::make_shared<follower>(*this, head, who)](
                        const part_writer& write) { client->run(write); }};
}

void event_feed::take(const trace_event& event) {
  const std::scoped_lock lock(mutex_);
  if (!is_commit(event.type) && event.op != "identify" && event.op != "changes") {
    ring_.push_back(std::make_shared<trace_event>(event));
    ++taken_;
    if (ring_.size() > ring_events) {
      ring_.pop_front();
    }
  }
  stirred_ += event.op != "changes" ? 1 : 0;
  changed_.notify_all();
}

} // namespace memactor::frontend
