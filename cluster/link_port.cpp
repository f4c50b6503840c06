#include "cluster/link_port.hpp"

#include "cluster/tunnel.hpp"
#include "core/base/failure.hpp"
#include "net/sockets.hpp"

#include <future>
#include <list>

namespace memactor::detail {
namespace {

/// One more ends the oldest, so strangers cannot keep a peer out.
constexpr std::size_t max_strangers = 32;
constexpr std::size_t max_peers = 1024;
constexpr std::chrono::milliseconds last_replies_pause(50);

} // namespace

/// Once open, it changes only on the loop's thread.
class link_port::state {
public:
  state(const net::address& wanted, tunnel_options options)
      : listener_(unwrap(net::listener::open(loop_.context(), wanted))),
        options_(std::move(options)) {}

  void open(accepting_system::service offered) {
    system_.emplace(std::move(offered));
    boost::asio::co_spawn(loop_.context(), accept_all(), boost::asio::detached);
  }

  /// Returns once the loop has nothing more to do with this port.
  void close() {
    if (peer_count_ > 0) {
      std::this_thread::sleep_for(last_replies_pause);
    }
    std::promise<void> done;
    const auto stopped = done.get_future();
    boost::asio::post(loop_.context(), [this, done = std::move(done)]() mutable {
      listener_.close();
      for (const auto& each : strangers_) {
        each->close();
      }
      for (const auto& [id, each] : peers_) {
        each->close();
      }
      loop_.context().stop();
      done.set_value();
    });
    stopped.wait();
  }

  const net::listener& listener() const { return listener_; }
  bool has_peers() const { return peer_count_ > 0; }

private:
  using tunnel_ptr = std::shared_ptr<tunnel>;

  net::awaitable<void> accept_all() {
    while (auto connected = co_await listener_.accept()) {
      if (peers_.size() >= max_peers) {
        continue;
      }
      if (strangers_.size() >= max_strangers) {
        strangers_.front()->close();
        strangers_.pop_front();
      }
      net::io_error gone;
      const auto address = connected->socket().remote_endpoint(gone).address().to_string();
      const auto arrived = std::make_shared<tunnel>(std::move(connected), options_);
      strangers_.push_back(arrived);
      boost::asio::co_spawn(loop_.context(), serve(arrived, address),
                            [this, arrived](const std::exception_ptr&) { drop(arrived); });
    }
  }

  net::awaitable<void> serve(tunnel_ptr arrived, std::string address) {
    std::string id;
    try {
      id = co_await arrived->greet(std::nullopt, "");
    } catch (const failure& refused) {
      log_event(options_.log, log_level::warning, "peer_refused",
                {{"address", address}, {"reason", refused.what()}});
      throw;
    }
    strangers_.remove(arrived);
    // CAF would refuse this connection while a half-dead one from the same peer is open.
    if (const auto earlier = std::exchange(peers_[id], arrived)) {
      earlier->close();
    }
    peer_count_ = peers_.size();
    system_->adopt(arrived->open_inner_end());
    co_await arrived->relay();
  }

  void drop(const tunnel_ptr& ended) {
    ended->close();
    strangers_.remove(ended);
    std::erase_if(peers_, [&](const auto& each) { return each.second == ended; });
    peer_count_ = peers_.size();
  }

  net::loop_thread loop_;
  net::listener listener_;
  const tunnel_options options_;
  std::optional<accepting_system> system_;
  /// Those that have not passed the handshake yet, oldest first.
  std::list<tunnel_ptr> strangers_;
  /// By the id that each gave.
  std::map<std::string, tunnel_ptr> peers_;
  std::atomic<std::size_t> peer_count_ = 0;
};

link_port::link_port(const net::address& wanted, tunnel_options options)
    : state_(std::make_unique<state>(wanted, std::move(options))) {}

link_port::~link_port() { state_->close(); }

const net::address& link_port::bound() const { return state_->listener().bound(); }
bool link_port::on_loopback() const { return state_->listener().on_loopback(); }
void link_port::open(accepting_system::service offered) { state_->open(std::move(offered)); }
bool link_port::has_peers() const { return state_->has_peers(); }

} // namespace memactor::detail
