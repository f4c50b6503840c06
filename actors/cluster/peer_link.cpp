#include "actors/cluster/peer_link.hpp"

#include "core/codec/shape.hpp"

namespace memactor::detail {
namespace {

constexpr double dial_seconds = 3;

} // namespace

/// Those that await a reply. The link's actor and its relay may hold it beyond the link.
struct peer_link::calls {
  std::mutex mutex;
  std::map<std::uint64_t, awaited_reply> waiting;
  std::uint64_t made = 0;
  std::atomic<bool> open = true;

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

peer_link::peer_link(dialling_system& system, const std::string& address,
                     const tunnel_options& options, const std::string& own_id,
                     std::function<void(const std::string&)> on_event)
    : address_(address), calls_(std::make_shared<calls>()) {
  const auto target = unwrap(net::address::parse(address));
  peer_.emplace(unwrap(net::connect(target, after_seconds(dial_seconds))));
  auto [ours, theirs] = socket_pair();
  inner_.emplace(std::move(ours));
  std::promise<result<nothing>> greeting;
  auto greeted = greeting.get_future();
  relay_ = std::thread([this, &target, &own_id, options, greeting = std::move(greeting)]() mutable {
    const auto outcome = attempt([&] { greet(*peer_, options, target.host, own_id); });
    greeting.set_value(outcome);
    if (outcome) {
      relay(*peer_, *inner_, options);
    }
    peer_->raw().interrupt();
    inner_->raw().interrupt();
    // Replies that came just before the end are still on their way through CAF.
    std::this_thread::sleep_for(std::chrono::milliseconds(outcome ? 20 : 0));
    std::shared_ptr(calls_)->break_off();
  });
  try {
    unwrap(greeted.get());
    sender_ =
        system.attach(std::move(theirs), {[calls = calls_](std::uint64_t call, std::string reply) {
                                            calls->answer(call, std::move(reply));
                                          },
                                          std::move(on_event)});
  } catch (const failure& cause) {
    peer_->raw().interrupt();
    relay_.join();
    fail(cause.problem().code, "cannot link to the node at {}: {}", address, cause.what());
  }
}

peer_link::~peer_link() {
  peer_->raw().interrupt();
  // A call that is made again after the break may hold the last reference.
  relay_.get_id() == std::this_thread::get_id() ? relay_.detach() : relay_.join();
}

bool peer_link::open() const { return calls_->open; }

bool peer_link::busy() const {
  const std::scoped_lock lock(calls_->mutex);
  return !calls_->waiting.empty();
}

void peer_link::send(std::string_view op, std::string request, awaited_reply done) {
  std::unique_lock lock(calls_->mutex);
  if (!calls_->open) {
    lock.unlock();
    done("");
    return;
  }
  const auto call = ++calls_->made;
  calls_->waiting.emplace(call, std::move(done));
  lock.unlock();
  sender_(call, op, std::move(request));
}

void peer_link::forward(const edge_call& call, deadline until,
                        std::function<void(std::optional<result<parcel>>)> done) {
  // The owner gives up a little sooner, so that its reason arrives in time.
  const auto left =
      std::chrono::floor<std::chrono::milliseconds>((until - deadline::clock::now()) * 9 / 10);
  auto request = encode(call.form, call.request.get());
  request.as_object()["timeout_ms"] = std::max<std::int64_t>(left.count(), 0);
  send(fmt::format("{}{}", call.routed ? routed_prefix : "", call.op), write_json(request),
       [call, address = address_, done = std::move(done)](const std::optional<std::string>& reply) {
         if (reply && !reply->empty()) {
           done(call.reply_from(*reply));
         } else if (reply || call.repeatable) {
           done(std::nullopt);
         } else {
           done(
               error{error_code::unavailable,
                     fmt::format("the link to {} broke; the write may have been stored", address)});
         }
       });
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
