#include "runtime/follower.hpp"
#include "core/base/stop.hpp"

namespace memactor::detail {
namespace {

constexpr std::uint64_t follower_wait_ms = 30'000;
constexpr std::uint64_t shortest_wait_ms = 100;
constexpr double seconds_between_tries = 0.25;

class bank_follower : public std::enable_shared_from_this<bank_follower> {
public:
  bank_follower(const std::shared_ptr<backend>& source, watch_request request,
                watch_callback callback)
      : source_(source), request_(std::move(request)), callback_(std::move(callback)),
        on_callers_stop_(request_.call.stop, [this] { stop_.request_stop(); }) {
    request_.wait_ms = std::min(follower_wait_ms, source->settings().limits.wait_ms);
    request_.call.stop = stop_.get_token();
  }

  void ask() {
    if (const auto source = source_.lock()) {
      // A refusal at the door comes on this thread, and `take` then never asks again at once.
      source->call_async(
          {watch_operation, std::make_shared<watch_request>(request_)},
          [self = shared_from_this()](const result<untyped>& outcome) { self->take(outcome); });
    }
  }

  void cancel() {
    stop_.request_stop();
    const std::scoped_lock lock(delivering_);
  }

private:
  void take(const result<untyped>& outcome) {
    if (!outcome) {
      const auto source = source_.lock();
      // A server may allow a shorter wait than this process does.
      const bool may_wait_too_long =
          outcome.error().code == error_code::too_large && request_.wait_ms > shortest_wait_ms;
      if (source && may_wait_too_long) {
        request_.wait_ms /= 2;
        source->run_at(deadline::clock::now(), [self = shared_from_this()] { self->ask(); });
      } else if (source && !source->gate()->closed() && may_pass(outcome.error().code)) {
        source->run_at(after_seconds(seconds_between_tries),
                       [self = shared_from_this()] { self->ask(); });
      } else {
        deliver(outcome.error());
      }
      return;
    }
    auto& page = *static_cast<watch_reply*>(outcome->get());
    request_.cursor = page.cursor;
    if (!page.items.empty()) {
      deliver(std::move(page));
    }
    ask();
  }

  void deliver(const result<watch_reply>& page) {
    const std::scoped_lock lock(delivering_);
    if (!stop_.stop_requested()) {
      callback_(page);
    }
  }

  const std::weak_ptr<backend> source_;
  /// Only one call or callback is under way at a time, so this needs no lock.
  watch_request request_;
  const watch_callback callback_;
  std::stop_source stop_;
  stop_listener on_callers_stop_;
  /// Held while the callback runs, which may itself cancel.
  std::recursive_mutex delivering_;
};

} // namespace

subscription start_following(const std::shared_ptr<backend>& source, watch_request request,
                             watch_callback callback) {
  const auto follower =
      std::make_shared<bank_follower>(source, std::move(request), std::move(callback));
  follower->ask();
  return subscription(std::shared_ptr<void>(nullptr, [follower](void*) { follower->cancel(); }));
}

} // namespace memactor::detail
