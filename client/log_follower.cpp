#include "client/log_follower.hpp"

namespace memactor::detail {
namespace {

/// How soon a commit shows that no node has told of.
constexpr std::chrono::milliseconds log_poll_pause(250);
/// A node that is silent for this long is passed over.
constexpr std::uint64_t log_read_timeout_ms = 2000;
/// A trace context that is not sampled.
constexpr auto unsampled = "00-00000000000000000000000000000001-0000000000000001-00";

} // namespace

log_follower::log_follower(backend& source, trace_callback deliver)
    : source_(source), deliver_(std::move(deliver)) {
  catch_up({});
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (catch_up(stop)) {
        std::unique_lock lock(mutex_);
        hurried_.wait_for(lock, stop, log_poll_pause,
                          [this] { return std::exchange(is_hurried_, false); });
      }
    }
  });
}

void log_follower::hurry() {
  const std::scoped_lock lock(mutex_);
  is_hurried_ = true;
  hurried_.notify_one();
}

bool log_follower::catch_up(const std::stop_token& stop) {
  auto request = std::make_shared<changes_request>();
  request->page.cursor = cursor_;
  request->call = {.timeout_ms = log_read_timeout_ms, .traceparent = unsampled, .stop = stop};
  const auto outcome = source_.call_blocking({changes_operation, std::move(request)});
  if (!outcome) {
    return true;
  }
  const auto& page = *static_cast<const changes_reply*>(outcome->get());
  for (const auto& event : page.events) {
    if (std::ranges::count(commit_types, event.type) != 0) {
      deliver_(event);
    }
  }
  cursor_ = page.cursor;
  return !page.more;
}

} // namespace memactor::detail
