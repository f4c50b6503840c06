#include "actors/cluster/link_port.hpp"

#include "core/base/failure.hpp"
#include "core/base/time.hpp"

namespace memactor::detail {
namespace {

/// One more ends the oldest, so strangers cannot keep a peer out.
constexpr std::ptrdiff_t max_strangers = 32;
constexpr std::size_t max_visitors = 1024;

} // namespace

link_port::link_port(net::listener listener, tunnel_options options,
                     accepting_system::service offered)
    : listener_(std::move(listener)), options_(std::move(options)),
      system_(std::in_place, std::move(offered)), acceptor_([this] { accept_all(); }) {}

link_port::~link_port() {
  stopping_ = true;
  listener_.interrupt();
  acceptor_.join();
  // The last replies need a moment to leave.
  std::this_thread::sleep_for(std::chrono::milliseconds(visitors_.empty() ? 0 : 50));
  for (const auto& each : visitors_) {
    each.peer.raw().interrupt();
  }
  for (auto& each : visitors_) {
    each.thread = {};
  }
  system_.reset();
}

bool link_port::has_peers() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(visitors_,
                             [](const visitor& each) { return !each.done && !each.id.empty(); });
}

void link_port::accept_all() {
  while (!stopping_) {
    auto connected = listener_.accept(after_seconds(1));
    std::unique_lock lock(mutex_);
    visitors_.remove_if([](const visitor& each) { return each.done; });
    if (!connected || visitors_.size() >= max_visitors) {
      continue;
    }
    auto excess = std::ranges::count(visitors_, "", &visitor::id) - max_strangers;
    for (const auto& each : visitors_) {
      if (each.id.empty() && excess-- >= 0) {
        each.peer.raw().interrupt();
      }
    }
    auto& added = visitors_.emplace_back(*std::move(connected));
    added.done = !attempt([&] { added.thread = std::jthread([this, &added] { serve(added); }); });
  }
}

void link_port::serve(visitor& arrived) {
  static_cast<void>(attempt([&] {
    const auto id = greet(arrived.peer, options_, std::nullopt, "");
    {
      // CAF would refuse this connection while a half-dead one from the same peer is open.
      const std::scoped_lock lock(mutex_);
      for (const auto& each : visitors_) {
        if (each.id == id) {
          each.peer.raw().interrupt();
        }
      }
      arrived.id = id;
    }
    auto [ours, theirs] = socket_pair();
    net::stream inner(std::move(ours));
    system_->adopt(std::move(theirs));
    relay(arrived.peer, inner, options_);
  }));
  arrived.peer.raw().interrupt();
  const std::scoped_lock lock(mutex_);
  arrived.done = true;
}

} // namespace memactor::detail
