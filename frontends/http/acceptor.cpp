#include "frontends/http/acceptor.hpp"

#include <list>
#include <thread>

namespace memactor::frontend {
namespace {

using namespace std::chrono_literals;

/// Past the limit, this many more are told so. Any others are closed at once.
constexpr std::size_t max_surplus_connections = 64;
/// A connection that has been idle for less may be about to send its request.
constexpr auto min_idle_time = 250ms;

class client_threads {
public:
  explicit client_threads(web_site& site) : site_(site) {}

  void add(net::socket peer) {
    reap();
    const auto limit = site_.limits.connections;
    const bool surplus = clients_.size() >= limit && !end_idlest();
    if (clients_.size() >= limit + max_surplus_connections) {
      return;
    }
    auto& added = clients_.emplace_back(site_, std::move(peer), surplus);
    try {
      added.thread = std::jthread([&added] { added.run(); });
    } catch (const std::system_error&) {
      clients_.pop_back();
    }
    site_.connections = clients_.size();
  }

  void reap() {
    clients_.remove_if([](const client& each) { return each.done.load(); });
    site_.connections = clients_.size();
  }

  void drain(double seconds) {
    const auto until = net::deadline::clock::now() + std::chrono::duration<double>(seconds);
    for (reap(); !clients_.empty() && net::deadline::clock::now() < until; reap()) {
      while (end_idlest()) {
      }
      std::this_thread::sleep_for(10ms);
    }
    for (const auto& each : clients_) {
      each.connection.end();
    }
  }

private:
  struct client {
    client(web_site& site, net::socket peer, bool surplus)
        : connection(site, std::move(peer), surplus) {}

    void run() {
      try {
        connection.serve();
      } catch (const std::exception& unexpected) {
        std::fprintf(stderr, "memactor: internal: %s\n", unexpected.what());
      }
      connection.end();
      done = true;
    }

    web_connection connection;
    std::atomic<bool> done = false;
    std::jthread thread;
  };

  bool end_idlest() {
    const auto idlest = std::ranges::min_element(
        clients_, {}, [](const client& each) { return each.connection.idle_since(); });
    if (idlest == clients_.end()) {
      return false;
    }
    const auto since = idlest->connection.idle_since();
    return since < net::deadline::clock::now() - min_idle_time &&
           idlest->connection.end_if_idle_since(since);
  }

  web_site& site_;
  std::list<client> clients_;
};

} // namespace

void serve_clients(web_site& site, const net::listener& listener,
                   const std::function<bool()>& should_stop, double drain_seconds) {
  client_threads clients(site);
  while (!should_stop()) {
    if (auto peer = listener.accept(net::deadline::clock::now() + 100ms)) {
      clients.add(*std::move(peer));
    } else {
      clients.reap();
    }
  }
  site.stopping = true;
  // Those that had connected already are served too.
  for (std::size_t left = max_surplus_connections; left > 0; --left) {
    if (auto peer = listener.accept({})) {
      clients.add(*std::move(peer));
    }
  }
  listener.interrupt();
  clients.drain(drain_seconds);
}

} // namespace memactor::frontend
