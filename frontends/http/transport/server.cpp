#include "frontends/http/server.hpp"

#include "frontends/http/transport/connection.hpp"
#include "frontends/support.hpp"
#include "net/sockets.hpp"

#include <sys/resource.h>

#include <set>

namespace memactor::frontend {
namespace {

using namespace std::chrono_literals;

/// Past the limit, this many more are told so. Any others are closed at once.
constexpr std::size_t max_surplus_connections = 64;
/// A connection that has been idle for less may be about to send its request.
constexpr auto min_idle_time = 250ms;
constexpr auto stop_poll_interval = 100ms;
constexpr auto turn_poll_interval = 5ms;
constexpr auto drain_poll_interval = 10ms;

/// Shells start programs with room for 1,024 descriptors, and let them ask for more.
void make_room_for(std::size_t connections) {
  constexpr rlim_t other_descriptors = 1024;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur =
        std::clamp<rlim_t>(connections + other_descriptors, limit.rlim_cur, limit.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void report(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::exception& unexpected) {
    fmt::print(stderr, "memactor: internal: {}\n", unexpected.what());
  }
}

} // namespace

class web_server::state {
public:
  state(web_site& site, const net::address& wanted)
      : site_(site), listener_(unwrap(net::listener::open(loop_, wanted))) {}

  const net::listener& listener() const { return listener_; }

  void run(std::function<bool()> should_stop, double drain_seconds) {
    make_room_for(site_.limits.connections);
    asio::co_spawn(loop_, accept_all(), asio::detached);
    asio::co_spawn(loop_, stop_when(std::move(should_stop), drain_seconds), asio::detached);
    loop_.run();
    workers_.brief.join();
    workers_.calls.join();
  }

private:
  awaitable<void> accept_all() {
    while (auto peer = co_await listener_.accept()) {
      add(std::move(peer));
    }
  }

  void add(net::stream_ptr peer) {
    const auto limit = site_.limits.connections;
    const bool surplus = connections_.size() >= limit && !end_idlest();
    if (connections_.size() >= limit + max_surplus_connections) {
      return;
    }
    const auto added =
        std::make_shared<web_connection>(site_, workers_, tenants_, std::move(peer), surplus);
    connections_.insert(added);
    site_.connections = connections_.size();
    asio::co_spawn(loop_, added->serve(), [this, added](const std::exception_ptr& thrown) {
      if (thrown) {
        report(thrown);
      }
      end(added);
    });
  }

  void end(const connection_ptr& connection) {
    connection->close();
    connections_.erase(connection);
    site_.connections = connections_.size();
  }

  static bool is_long_idle(const connection_ptr& connection) {
    return connection->idle_since() < net::deadline::clock::now() - min_idle_time;
  }

  bool end_idlest() {
    const auto idlest = std::ranges::min_element(connections_, {}, &web_connection::idle_since);
    if (idlest == connections_.end() || !is_long_idle(*idlest)) {
      return false;
    }
    end(connection_ptr(*idlest));
    return true;
  }

  awaitable<void> stop_when(std::function<bool()> should_stop, double drain_seconds) {
    asio::steady_timer pause(loop_);
    for (net::deadline next_look{}; !should_stop();) {
      if (const auto now = net::deadline::clock::now(); now >= next_look) {
        next_look = now + stop_poll_interval;
        for (const auto& each : connections_) {
          each->look_for_hang_up();
        }
      }
      pause.expires_after(tenants_.advance() ? turn_poll_interval : stop_poll_interval);
      co_await pause.async_wait(asio::use_awaitable);
    }
    stop_listening();
    const auto until = after_seconds(drain_seconds);
    while (!connections_.empty() && net::deadline::clock::now() < until) {
      for (const auto& each : connections_) {
        each->end_stream();
        if (is_long_idle(each)) {
          each->close();
        }
      }
      tenants_.advance();
      pause.expires_after(drain_poll_interval);
      co_await pause.async_wait(asio::use_awaitable);
    }
    for (const auto& each : connections_) {
      each->close();
    }
    // Work that still waits for its turn finds its connection closed, and ends.
    while (!connections_.empty()) {
      tenants_.advance();
      pause.expires_after(drain_poll_interval);
      co_await pause.async_wait(asio::use_awaitable);
    }
  }

  void stop_listening() {
    site_.stopping.request_stop();
    // Those that had connected already are served too.
    for (std::size_t left = max_surplus_connections; left > 0; --left) {
      if (auto peer = listener_.accept_waiting()) {
        add(std::move(peer));
      }
    }
    listener_.close();
  }

  web_site& site_;
  tenant_table tenants_{site_.limits};
  asio::io_context loop_{1};
  worker_pools workers_;
  net::listener listener_;
  std::set<connection_ptr> connections_;
};

web_server::web_server(web_site& site, const net::address& wanted)
    : state_(std::make_unique<state>(site, wanted)) {}
web_server::~web_server() = default;

const net::address& web_server::bound() const { return state_->listener().bound(); }
bool web_server::on_loopback() const { return state_->listener().on_loopback(); }

void web_server::run(std::function<bool()> should_stop, double drain_seconds) {
  state_->run(std::move(should_stop), drain_seconds);
}

} // namespace memactor::frontend
