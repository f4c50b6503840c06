#include "trace/port.hpp"

#include "core/ledger/ids.hpp"

#include <thread>

namespace memactor::detail {
namespace {

constexpr std::uint64_t max_in_flight = 1U << 16U;

} // namespace

/// Owns a callback's thread. It may outlive the runtime.
class trace_port::subscriber {
public:
  subscriber(std::shared_ptr<trace_port> port, trace_callback callback, trace_filter filter)
      : port_(std::move(port)), queue_(std::make_shared<trace_queue>(std::move(filter))),
        thread_([queue = queue_, callback = std::move(callback)] { queue->serve(callback); }) {
    port_->send(trace_join{queue_});
    port_->count_interest(queue_->types(), 1);
  }
  subscriber(const subscriber&) = delete;
  subscriber& operator=(const subscriber&) = delete;

  ~subscriber() {
    port_->count_interest(queue_->types(), -1);
    if (!port_->send(trace_leave{queue_})) {
      queue_->close();
    }
    if (thread_.get_id() == std::this_thread::get_id()) {
      thread_.detach();
    } else {
      thread_.join();
    }
  }

private:
  std::shared_ptr<trace_port> port_;
  std::shared_ptr<trace_queue> queue_;
  std::thread thread_;
};

void trace_port::connect(std::function<void(bus_message)> bus) {
  const std::unique_lock lock(mutex_);
  bus_ = std::move(bus);
}

void trace_port::keep_with(std::function<void(const trace_event&)> keeper) {
  keeper_ = std::move(keeper);
  for (const auto type : kept_types) {
    kept_ |= bit_of(type);
  }
}

void trace_port::publish(trace_event event) {
  if (event.ids.size() > max_page_size) {
    event.counts["ids"] = event.ids.size();
    event.ids.resize(max_page_size);
    event.ids.shrink_to_fit();
  }
  if ((kept_ & bit_of(event.type)) != 0) {
    keeper_(event);
  }
  if ((wanted_ & bit_of(event.type)) == 0) {
    return;
  }
  if (in_flight_ >= max_in_flight) {
    ++dropped_;
    return;
  }
  ++in_flight_;
  send(trace_notice{std::make_shared<trace_event>(std::move(event))});
}

subscription trace_port::subscribe(trace_callback callback, trace_filter filter) {
  return subscription(
      std::make_shared<subscriber>(shared_from_this(), std::move(callback), std::move(filter)));
}

std::uint64_t trace_port::received() {
  --in_flight_;
  return dropped_.exchange(0);
}

bool trace_port::send(bus_message message) {
  const std::shared_lock lock(mutex_);
  if (bus_) {
    bus_(std::move(message));
  }
  return static_cast<bool>(bus_);
}

void trace_port::count_interest(std::uint32_t types, int change) {
  const std::unique_lock lock(mutex_);
  std::uint32_t wanted = 0;
  for (unsigned bit = 0; bit < interest_.size(); ++bit) {
    interest_[bit] += (types >> bit & 1U) != 0 ? change : 0;
    wanted |= interest_[bit] > 0 ? 1U << bit : 0;
  }
  wanted_ = wanted;
}

} // namespace memactor::detail
