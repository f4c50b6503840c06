#include "cluster/peer_link.hpp"

#include "cluster/tunnel.hpp"
#include "core/base/stop.hpp"
#include "core/codec/shape.hpp"
#include "net/sockets.hpp"

#include <boost/asio/use_future.hpp>

namespace memactor::detail {
namespace {

constexpr double dial_seconds = 3;
/// Replies that came just before a tunnel's end are still on their way through CAF.
constexpr std::chrono::milliseconds late_replies_pause(20);

constexpr std::chrono::milliseconds silence_that_counts(700);
constexpr std::chrono::milliseconds stop_check_interval(10);

struct dialled_tunnel {
  std::shared_ptr<tunnel> carrier;
  int inner_end = -1;
};

net::awaitable<dialled_tunnel> dial_tunnel(net::address target, net::endpoints found,
                                           tunnel_options options, std::string own_id) {
  auto connected = co_await net::connect(target, found, after_seconds(dial_seconds));
  const auto made = std::make_shared<tunnel>(unwrap(std::move(connected)), options);
  const std::optional<std::string> server_name = target.host;
  co_await made->greet(server_name, own_id);
  co_return dialled_tunnel{made, made->open_inner_end()};
}

net::awaitable<void> relay_to_the_end(std::shared_ptr<tunnel> carrier) {
  co_await carrier->relay();
  boost::asio::steady_timer pause(co_await boost::asio::this_coro::executor, late_replies_pause);
  co_await pause.async_wait(boost::asio::use_awaitable);
}

} // namespace

/// Those that await a reply. The link's actor and its relay may hold it beyond the link.
struct peer_link::calls {
  std::mutex mutex;
  std::map<std::uint64_t, awaited_reply> waiting;
  std::uint64_t made = 0;
  std::atomic<bool> open = true;

  void take(std::uint64_t call, std::string reply) {
    if (call != 0) {
      answer(call, std::move(reply));
    } else if (auto frames = attempt([&] { return unpack_frames(reply); })) {
      for (auto& frame : *frames) {
        answer(frame.call, std::move(frame.text));
      }
    }
  }

  void answer(std::uint64_t call, std::string reply) {
    std::unique_lock lock(mutex);
    auto found = waiting.extract(call);
    lock.unlock();
    if (found) {
      found.mapped()(std::move(reply));
    }
  }

  void break_off() {
    std::unique_lock lock(mutex);
    open = false;
    auto lost = std::exchange(waiting, {});
    lock.unlock();
    for (auto& [call, done] : lost) {
      std::exchange(done, nullptr)(std::nullopt);
    }
  }
};

peer_link::peer_link(net::loop_thread& loop, dialling_system& system, const std::string& address,
                     const tunnel_options& options, const std::string& own_id,
                     std::function<void(const std::string&)> on_event, const std::stop_token& stop)
    : address_(address), calls_(std::make_shared<calls>()), loop_(loop) {
  auto& context = loop.context();
  const auto target = unwrap(net::address::parse(address));
  const auto found = unwrap(net::resolve(context, target));
  try {
    auto dialling = boost::asio::co_spawn(context, dial_tunnel(target, found, options, own_id),
                                          boost::asio::use_future);
    while (dialling.wait_for(stop_check_interval) != std::future_status::ready) {
      if (stop.stop_requested()) {
        fail(error_code::cancelled, "this process is closing");
      }
    }
    const auto dialled = dialling.get();
    tunnel_ = dialled.carrier;
    boost::asio::co_spawn(context, relay_to_the_end(tunnel_),
                          [calls = calls_](const std::exception_ptr&) { calls->break_off(); });
    const auto on_reply = std::bind_front(&calls::take, calls_);
    sender_ = system.attach(dialled.inner_end, {on_reply, std::move(on_event)});
  } catch (const failure& cause) {
    hang_up();
    fail(cause.problem().code, "cannot link to the node at {}: {}", address, cause.what());
  }
  // An older node answers with an error, which is a JSON object.
  if (const auto salt = ask(salt_op); salt && salt->starts_with(salt_op)) {
    salt_ = salt->substr(salt_op.size());
    outbox_ = std::make_shared<link_outbox>(system.timers(), [send = sender_](std::string packed) {
      send(0, dialling_system::batch_op, std::move(packed));
    });
  }
}

peer_link::~peer_link() {
  hang_up();
  calls_->break_off();
}

void peer_link::hang_up() {
  if (tunnel_) {
    boost::asio::post(loop_.context(), [ended = std::move(tunnel_)] { ended->close(); });
  }
}

bool peer_link::open() const { return calls_->open; }

bool peer_link::is_silent() const {
  return deadline::clock::now() - tunnel_->last_heard() > silence_that_counts;
}

void peer_link::transmit(link_frame frame, std::size_t others) {
  if (outbox_) {
    outbox_->add(frame, others);
  } else {
    sender_(frame.call, frame.op, std::move(frame.text));
  }
}

bool peer_link::busy() const {
  const std::scoped_lock lock(calls_->mutex);
  return !calls_->waiting.empty();
}

void peer_link::send(std::string_view op, std::string request, awaited_reply done,
                     const std::stop_token& stop) {
  std::unique_lock lock(calls_->mutex);
  if (!calls_->open) {
    lock.unlock();
    done("");
    return;
  }
  const auto call = ++calls_->made;

  const auto on_stop =
      stop.stop_possible() ? std::make_shared<std::optional<stop_listener>>() : nullptr;
  if (on_stop) {
    done = [done = std::move(done), on_stop](std::optional<std::string> reply) {
      done(std::move(reply));
    };
  }
  const auto others = calls_->waiting.size();
  calls_->waiting.emplace(call, std::move(done));
  lock.unlock();
  transmit({call, std::string(op), std::move(request)}, others);
  if (on_stop) {
    on_stop->emplace(stop, [link = weak_from_this(), call] {
      if (const auto open = link.lock()) {
        open->transmit({0, std::string(dialling_system::cancel_op), std::to_string(call)}, 0);
      }
    });
  }
}

void peer_link::forward(const operation_call& call, deadline until,
                        std::function<void(std::optional<result<untyped>>)> done) {
  // The owner gives up a little sooner, so that its reason arrives in time.
  const auto whole = std::chrono::floor<std::chrono::milliseconds>(until - deadline::clock::now());
  const auto beyond_wait = whole - std::chrono::milliseconds(call.wait_ms);
  const auto left = whole - (beyond_wait.count() > 0 ? beyond_wait : whole) / 10;
  auto request = call.request_to_send();
  request.as_object()["timeout_ms"] = std::max<std::int64_t>(left.count(), 0);
  send(
      fmt::format("{}{}", call.routed ? routed_prefix : "", call.operation->info.name),
      write_json(request),
      [call, address = address_, done = std::move(done)](const std::optional<std::string>& reply) {
        if (reply && !reply->empty()) {
          done(call.reply_from(*reply));
        } else if (reply || call.is_repeatable()) {
          done(std::nullopt);
        } else {
          done(error{error_code::unavailable,
                     fmt::format("the link to {} broke; the write may have been stored", address)});
        }
      },
      call.options.stop);
}

std::optional<std::string> peer_link::ask(std::string_view op, std::string_view request) {
  const auto promise = std::make_shared<std::promise<std::optional<std::string>>>();
  auto reply = promise->get_future();
  send(op, std::string(request), [promise](std::optional<std::string> text) {
    promise->set_value(text == "" ? std::nullopt : std::move(text));
  });
  return reply.wait_until(after_seconds(dial_seconds)) == std::future_status::ready ? reply.get()
                                                                                    : std::nullopt;
}

} // namespace memactor::detail
