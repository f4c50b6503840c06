#include "cluster/peers.hpp"

#include "net/asio.hpp"

namespace memactor::detail {

peer_set::peer_set(tunnel_options options, std::function<void(const std::string&)> on_event)
    : options_(std::move(options)), on_event_(std::move(on_event)),
      loop_(std::make_shared<net::loop_thread>()), diallers_(16) {}

void peer_set::keep(const std::vector<std::string>& addresses) {
  // Ending a link answers its calls, so that happens after the lock is released.
  std::vector<link_ptr> dropped;
  const std::scoped_lock lock(mutex_);
  std::erase_if(links_, [&](const auto& each) {
    const bool drop = !each.second->open() || std::ranges::count(addresses, each.first) == 0;
    if (drop) {
      parting_.push_back(each.second);
    }
    return drop;
  });
  std::erase_if(failures_,
                [&](const auto& each) { return std::ranges::count(addresses, each.first) == 0; });
  // Whoever else holds one may be about to call.
  const auto done = std::ranges::partition(
      parting_, [](const link_ptr& each) { return each.use_count() > 1 || each->busy(); });
  std::ranges::move(done, std::back_inserter(dropped));
  parting_.erase(done.begin(), done.end());
  for (const auto& address : addresses) {
    if (!links_.contains(address) && dialling_.emplace(address, deadline::clock::now()).second) {
      diallers_.run([this, address] { dial(address); });
    }
  }
}

void peer_set::dial(const std::string& address) {
  auto made = attempt([&] {
    return std::make_shared<peer_link>(*loop_, system_, address, options_, id_, on_event_,
                                       closing_.get_token());
  });
  const std::scoped_lock lock(mutex_);
  if (made) {
    links_[address] = *std::move(made);
    failures_.erase(address);
    log_event(options_.log, log_level::info, "link_opened", {{"address", address}});
  } else if (!closing_.stop_requested()) {
    last_failure_ = made.error();
    if (std::exchange(failures_[address], made.error().message) != made.error().message) {
      log_event(options_.log, log_level::warning, "link_failed",
                {{"address", address}, {"reason", made.error().message}});
    }
  }
  dialling_.erase(address);
  dialled_.notify_all();
}

std::optional<error> peer_set::settle(deadline until) {
  constexpr std::chrono::milliseconds slow_dial(250);
  std::unique_lock lock(mutex_);
  dialled_.wait_until(lock, until, [&] { return dialling_.empty() || !links_.empty(); });
  deadline all_are_slow{};
  for (const auto& [address, began] : dialling_) {
    all_are_slow = std::max(all_are_slow, began + slow_dial);
  }
  dialled_.wait_until(lock, std::min(until, all_are_slow), [&] { return dialling_.empty(); });
  return last_failure_;
}

peer_set::link_ptr peer_set::find(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  const auto found = links_.find(address);
  const bool answers =
      found != links_.end() && found->second->open() && !found->second->is_silent();
  return answers ? found->second : nullptr;
}

std::map<std::string, std::string> peer_set::failures() {
  const std::scoped_lock lock(mutex_);
  return failures_;
}

std::vector<peer_set::link_ptr> peer_set::open_links() {
  const std::scoped_lock lock(mutex_);
  std::vector<link_ptr> open;
  for (const auto& [address, link] : links_) {
    if (link->open()) {
      open.push_back(link);
    }
  }
  return open;
}

} // namespace memactor::detail
