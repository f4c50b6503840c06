#include "client/event_stream.hpp"

#include "trace/queue.hpp"

#include <future>
#include <thread>

namespace memactor::detail {
namespace {

constexpr std::chrono::milliseconds reconnect_pause(250);
constexpr std::chrono::seconds connect_patience(10);
/// The server sends something every 15 seconds.
constexpr double max_silent_seconds = 45;
constexpr std::size_t max_event_line_bytes = 1U << 20U;

class event_follower {
public:
  event_follower(http_request base, trace_callback callback, trace_filter filter,
                 cancellation closed)
      : request_(std::move(base)), closed_(std::move(closed)) {
    request_.url += "events";
    if (filter.banks.size() == 1) {
      request_.url += "?bank=" + percent_encoded(filter.banks.front());
    }
    request_.stream = [this](std::string_view bytes) { take(bytes); };
    queue_ = std::make_shared<trace_queue>(std::move(filter));
    auto connected = first_attempt_.get_future();
    reader_ = std::thread([this] { follow(); });
    caller_ =
        std::thread([queue = queue_, callback = std::move(callback)] { queue->serve(callback); });
    connected.wait_for(connect_patience);
  }
  event_follower(const event_follower&) = delete;
  event_follower& operator=(const event_follower&) = delete;

  ~event_follower() {
    stopping_ = true;
    reader_.join();
    if (caller_.get_id() == std::this_thread::get_id()) {
      caller_.detach();
    } else {
      caller_.join();
    }
  }

private:
  void follow() {
    const auto stopped = [this] { return stopping_ || closed_(); };
    while (!stopped()) {
      auto resumed = request_;
      if (!last_id_.empty()) {
        resumed.headers.push_back("Last-Event-ID: " + last_id_);
      }
      // An event that the break cut short comes again.
      rest_.clear();
      data_.clear();
      next_id_ = last_id_;
      silent_after_ = after_seconds(max_silent_seconds);
      const auto reply = send_once(resumed, deadline::max(), [&] {
        return stopped() || deadline::clock::now() > silent_after_;
      });
      end_first_attempt();
      if (reply.status >= 400 && reply.status <= 405) {
        queue_->count_missed(1);
        break;
      }
      if (!stopped()) {
        std::this_thread::sleep_for(reconnect_pause);
      }
    }
    end_first_attempt();
    queue_->close();
  }

  void end_first_attempt() {
    if (!std::exchange(attempted_, true)) {
      first_attempt_.set_value();
    }
  }

  void take(std::string_view bytes) {
    silent_after_ = after_seconds(max_silent_seconds);
    rest_ += bytes;
    std::size_t start = 0;
    for (auto end = rest_.find('\n'); end != std::string::npos; end = rest_.find('\n', start)) {
      take_line(std::string_view(rest_).substr(start, end - start));
      start = end + 1;
    }
    rest_.erase(0, start);
    if (rest_.size() > max_event_line_bytes) {
      // This is no JSON, whatever follows, so the event counts as a missed one.
      rest_ = "data: ?";
    }
  }

  void take_line(std::string_view line) {
    if (line.starts_with("id: ")) {
      next_id_ = line.substr(4);
    } else if (line.starts_with("data: ")) {
      data_ = line.substr(6);
    } else if (line.empty()) {
      deliver(std::exchange(data_, {}));
      last_id_ = next_id_;
      end_first_attempt();
    }
  }

  void deliver(const std::string& data) {
    if (!data.empty()) {
      queue_->pass_on(read_remote_event(data));
    }
  }

  http_request request_;
  cancellation closed_;
  std::shared_ptr<trace_queue> queue_;
  std::atomic<bool> stopping_ = false;
  std::promise<void> first_attempt_;
  bool attempted_ = false;
  deadline silent_after_;
  std::string rest_;
  std::string data_;
  std::string next_id_;
  std::string last_id_;
  std::thread reader_;
  std::thread caller_;
};

} // namespace

subscription follow_events(http_request base, trace_callback callback, trace_filter filter,
                           cancellation closed) {
  return subscription(std::make_shared<event_follower>(std::move(base), std::move(callback),
                                                       std::move(filter), std::move(closed)));
}

} // namespace memactor::detail
