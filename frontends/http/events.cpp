#include "frontends/http/events.hpp"

#include "frontends/changes.hpp"

namespace memactor::frontend {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t ring_events = 4096;
/// How soon another process's commit shows.
constexpr auto log_poll_interval = 200ms;
/// Keeps a busy store from being asked once for each commit.
constexpr auto gathering_pause = 10ms;

bool is_commit(trace_type type) { return std::ranges::count(commit_types, type) != 0; }

} // namespace

class event_feed::client final : public reply_stream, public std::enable_shared_from_this<client> {
public:
  client(event_feed& feed, event_follower follower, std::string authorization)
      : follower(std::move(follower)), authorization(std::move(authorization)), feed_(feed),
        opening_(this->follower.opening()) {}

  void next(part_handler done) override {
    std::unique_lock lock(feed_.mutex_);
    if (ended_ || !opening_.empty()) {
      auto part = std::exchange(opening_, "");
      lock.unlock();
      done(std::move(part));
      return;
    }
    handler_ = std::move(done);
    feed_.hungry_.insert(shared_from_this());
    // More may have come while it was taking the last part.
    feed_.stirred_ = true;
    feed_.changed_.notify_one();
  }

  void cancel() override { give("", /*last=*/true); }

  void give(std::string part, bool last) {
    std::unique_lock lock(feed_.mutex_);
    ended_ = ended_ || last;
    const auto done = std::exchange(handler_, nullptr);
    feed_.hungry_.erase(shared_from_this());
    lock.unlock();
    if (done) {
      done(std::move(part));
    }
  }

  /// For the feeder's thread alone.
  event_follower follower;
  const std::string authorization;

private:
  event_feed& feed_;
  /// Empty once it is sent.
  std::string opening_;
  part_handler handler_;
  bool ended_ = false;
};

event_feed::event_feed(runtime memory, const web_guard& guard)
    : memory_(std::move(memory)), guard_(guard), feeder_([this] { feed_until_stopped(); }) {}

event_feed::~event_feed() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  feeder_.join();
}

web_reply event_feed::open(const web_request& head, const caller& who) {
  std::call_once(subscribed_, [this] {
    subscription_ = memory_.subscribe([this](const trace_event& event) { take(event); });
  });
  std::unique_lock lock(mutex_);
  const auto taken = recent_.taken;
  lock.unlock();
  event_follower follower(memory_, head, who, instance_, taken);
  return {.content_type = "text/event-stream",
          .headers = {{"X-Accel-Buffering", "no"}},
          .stream = std::make_shared<client>(*this, std::move(follower),
                                             head.header("authorization").value_or(""))};
}

void event_feed::take(const trace_event& event) {
  if (event.op == "changes") {
    return;
  }
  const std::scoped_lock lock(mutex_);
  const bool is_in_log = is_commit(event.type) || (memory_.settings().audit.keep_events &&
                                                   std::ranges::count(kept_types, event.type) != 0);
  if (!is_in_log && event.op != "identify") {
    recent_.ring.push_back(std::make_shared<trace_event>(event));
    ++recent_.taken;
    if (recent_.ring.size() > ring_events) {
      recent_.ring.pop_front();
    }
  }
  stirred_ = true;
  changed_.notify_one();
}

void event_feed::feed_until_stopped() {
  std::unique_lock lock(mutex_);
  const auto is_urgent = [this] {
    const auto is_behind = [](const client_ptr& each) { return each->follower.is_behind(); };
    return stopping_ || std::ranges::any_of(hungry_, is_behind);
  };
  while (!stopping_) {
    changed_.wait(lock, [this] { return stopping_ || !hungry_.empty(); });
    changed_.wait_for(lock, log_poll_interval, [&] { return stirred_ || is_urgent(); });
    changed_.wait_for(lock, gathering_pause, is_urgent);
    stirred_ = false;
    const std::vector hungry(hungry_.begin(), hungry_.end());
    const auto recent = recent_;
    lock.unlock();
    feed(hungry, recent);
    lock.lock();
  }
}

void event_feed::feed(const std::vector<client_ptr>& hungry, const recent_events& recent) {
  log_pages pages(memory_);
  std::vector<std::pair<client_ptr, std::string>> parts;
  for (const auto& each : hungry) {
    auto part = each->follower.next_part(pages, recent);
    if (!part.empty() || each->follower.denied()) {
      parts.emplace_back(each, std::move(part));
    }
  }
  // Tokens are checked after the events were read, so that none outlives a revocation.
  std::map<std::string, bool> allowed;
  for (auto& [each, part] : parts) {
    const auto [known, added] = allowed.try_emplace(each->authorization);
    if (added) {
      known->second = guard_.knows(each->authorization);
    }
    if (known->second && !each->follower.denied()) {
      each->give(std::move(part), /*last=*/false);
    } else {
      each->cancel();
    }
  }
}

} // namespace memactor::frontend
