// Between nodes go three messages, all of types that CAF knows: a call (id, op, JSON), its reply
// (id, JSON), and an event (JSON). JSON keeps CAF's faults with floats and optionals out of them.

#include "cluster/link_system.hpp"

#include "core/base/failure.hpp"
#include "messages/caf.hpp"

#include <memactor/json.hpp>

#include <caf/event_based_actor.hpp>
#include <caf/io/basp_broker.hpp>
#include <caf/io/doorman.hpp>
#include <caf/io/middleman.hpp>
#include <caf/io/scribe.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/stateful_actor.hpp>

#include "cluster/outbox.hpp"
#include <future>

namespace memactor::detail {
namespace {

constexpr caf::timespan heartbeat_interval = std::chrono::milliseconds(100);
constexpr std::size_t accepting_threads = 2;
constexpr std::chrono::seconds handshake_patience(5);
/// CAF files a published actor under a port, though here nothing listens on one.
constexpr std::uint16_t nominal_port = 1;

void stop(const caf::actor& actor) { caf::anon_send_exit(actor, caf::exit_reason::user_shutdown); }

struct link_settings : caf::actor_system_config {
  explicit link_settings(std::size_t threads) {
    load<caf::io::middleman>();
    configure(*this, threads);
    // Work stealing spins while idle, and takes five times as long to wake.
    set("scheduler.policy", caf::atom("sharing"));
    set("middleman.heartbeat-interval", heartbeat_interval);
    set("middleman.workers", std::size_t{0});
  }
};

caf::actor broker_of(caf::actor_system& system) {
  return system.middleman().named_broker<caf::io::basp_broker>(caf::atom("BASP"));
}

/// CAF leaks its broker if a message reaches it while the system stops. So this ends what may still
/// send one: the links, the broker's monitors and its heartbeat's timer.
void hang_up(caf::actor_system& system) {
  const auto broker = broker_of(system);
  std::promise<void> done;
  system.middleman().run_later([&] {
    auto& links = *caf::actor_cast<caf::io::basp_broker*>(broker);
    for (const auto& handle : links.connections()) {
      links.connection_cleanup(handle, caf::sec::none);
      links.close(handle);
    }
    for (const auto& each : std::exchange(links.monitored_actors, {})) {
      links.demonitor(each.first);
    }
    system.clock().cancel_all();
    done.set_value();
  });
  done.get_future().wait();
}

/// Stands where CAF expects a listening socket.
class handed_doorman final : public caf::io::doorman {
public:
  explicit handed_doorman(caf::io::network::multiplexer& loop)
      : doorman(caf::io::accept_handle::from_int(std::numeric_limits<int>::max())), loop_(loop) {}

  /// On the multiplexer's thread.
  void admit(int inner) {
    auto scribe = loop_.new_scribe(inner);
    if (!detached()) {
      const auto handle = scribe->hdl();
      parent()->add_scribe(std::move(scribe));
      doorman::new_connection(&loop_, handle);
    }
  }

  bool new_connection() override { return false; }
  void graceful_shutdown() override { detach(&loop_, false); }
  void launch() override {}
  void add_to_loop() override {}
  void remove_from_loop() override {}
  std::string addr() const override { return {}; }
  std::uint16_t port() const override { return nominal_port; }

private:
  caf::io::network::multiplexer& loop_;
};

/// One peer's calls that have not been answered. Thread-safe.
class open_calls {
public:
  std::stop_token begin(std::uint64_t call) {
    const std::scoped_lock lock(mutex_);
    return stops_[call].get_token();
  }

  /// Gives how many are left.
  std::size_t end(std::uint64_t call) {
    const std::scoped_lock lock(mutex_);
    stops_.erase(call);
    return stops_.size();
  }

  /// Without a number, all of them.
  void cancel(std::optional<std::uint64_t> call) {
    std::unique_lock lock(mutex_);
    std::vector<std::stop_source> chosen;
    for (const auto& [number, stop] : stops_) {
      if (number == call.value_or(number)) {
        chosen.push_back(stop);
      }
    }
    lock.unlock();
    std::ranges::for_each(chosen, &std::stop_source::request_stop);
  }

private:
  std::mutex mutex_;
  std::map<std::uint64_t, std::stop_source> stops_;
};

struct linked_peer {
  caf::actor address;
  open_calls calls;
  std::shared_ptr<link_outbox> outbox;
};

struct port_state {
  std::map<caf::actor_addr, std::shared_ptr<linked_peer>> peers;
  std::map<caf::actor_addr, subscription> subscribers;
};

void take_frame(port_state& state, const accepting_system::service& offered,
                const std::shared_ptr<linked_peer>& peer, const link_frame& frame, bool is_packed) {
  const auto reply = [peer, call = frame.call, is_packed](std::string text) {
    const auto others = peer->calls.end(call);
    if (is_packed) {
      peer->outbox->add({call, "", std::move(text)}, others);
    } else {
      caf::anon_send(peer->address, call, std::move(text));
    }
  };
  if (frame.op == dialling_system::cancel_op) {
    peer->calls.cancel(std::strtoull(frame.text.c_str(), nullptr, 10));
    return;
  }
  if (frame.op != dialling_system::subscribe_op) {
    offered.call(frame.op, frame.text, peer->calls.begin(frame.call), reply);
    return;
  }
  if (const auto& to = peer->address; !state.subscribers.contains(to.address())) {
    state.subscribers[to.address()] =
        offered.subscribe([to](const trace_event& event) { tell(to, write_json(to_json(event))); });
  }
  reply("{}");
}

caf::behavior port(caf::stateful_actor<port_state>* self, const accepting_system::service* offered,
                   const std::shared_ptr<completion_queue>* timers) {
  silence(self);
  self->set_error_handler([](caf::error&) {});
  self->set_down_handler([self](caf::down_msg& down) {
    self->state.subscribers.erase(down.source);
    if (const auto peer = self->state.peers.extract(down.source)) {
      peer.mapped()->calls.cancel(std::nullopt);
    }
  });
  return {[self, offered, timers](std::uint64_t call, std::string& op, std::string& request) {
    const auto sender = caf::actor_cast<caf::actor>(self->current_sender());
    if (!sender) {
      return;
    }
    auto& peer = self->state.peers[sender.address()];
    if (!peer) {
      peer = std::make_shared<linked_peer>();
      peer->address = sender;
      peer->outbox = std::make_shared<link_outbox>(*timers, [sender](std::string packed) {
        caf::anon_send(sender, std::uint64_t{0}, std::move(packed));
      });
      self->monitor(sender);
    }
    if (op != dialling_system::batch_op) {
      take_frame(self->state, *offered, peer, {call, std::move(op), std::move(request)}, false);
    } else if (const auto frames = attempt([&] { return unpack_frames(request); })) {
      for (const auto& frame : *frames) {
        take_frame(self->state, *offered, peer, frame, true);
      }
    }
  }};
}

caf::behavior link_end(caf::event_based_actor* self,
                       const std::shared_ptr<dialling_system::listener>& heard) {
  silence(self);
  self->set_error_handler([](caf::error&) {});
  return {
      [heard](std::uint64_t call, std::string& reply) { heard->on_reply(call, std::move(reply)); },
      [heard](const std::string& event) { heard->on_event(event); }};
}

} // namespace

struct accepting_system::parts {
  service offered;
  link_settings settings{accepting_threads};
  caf::actor_system system{settings};
  std::shared_ptr<completion_queue> timers = std::make_shared<completion_queue>(1);
  caf::actor port_actor = system.spawn(port, &offered, &timers);
  caf::intrusive_ptr<handed_doorman> doorman =
      caf::make_counted<handed_doorman>(system.middleman().backend());
};

accepting_system::accepting_system(service offered) : parts_(new parts{std::move(offered)}) {
  caf::anon_send(broker_of(parts_->system), caf::publish_atom::value,
                 caf::io::doorman_ptr(parts_->doorman), nominal_port,
                 caf::actor_cast<caf::strong_actor_ptr>(parts_->port_actor),
                 std::set<std::string>());
  release_this_thread();
}

accepting_system::~accepting_system() {
  parts_->timers->stop();
  hang_up(parts_->system);
  stop(parts_->port_actor);
}

void accepting_system::adopt(int inner) {
  parts_->system.middleman().run_later(
      [doorman = parts_->doorman, inner] { doorman->admit(inner); });
}

struct dialling_system::parts {
  link_settings settings{1};
  caf::actor_system system{settings};
  caf::actor broker = broker_of(system);
  std::shared_ptr<completion_queue> timers = std::make_shared<completion_queue>(1);
};

dialling_system::dialling_system() : parts_(std::make_unique<parts>()) { release_this_thread(); }
dialling_system::~dialling_system() {
  parts_->timers->stop();
  hang_up(parts_->system);
}

const std::shared_ptr<completion_queue>& dialling_system::timers() const { return parts_->timers; }

dialling_system::sender dialling_system::attach(int inner, listener heard) {
  auto& system = parts_->system;
  caf::actor remote;
  {
    const caf::scoped_actor asker(system);
    asker
        ->request(parts_->broker, handshake_patience, caf::connect_atom::value,
                  system.middleman().backend().new_scribe(inner), nominal_port)
        .receive(
            [&](const caf::node_id&, const caf::strong_actor_ptr& published,
                const std::set<std::string>&) { remote = caf::actor_cast<caf::actor>(published); },
            [](const caf::error&) {});
  }
  const auto own =
      remote ? system.spawn(link_end, std::make_shared<listener>(std::move(heard))) : caf::actor();
  release_this_thread();
  if (!remote) {
    fail(error_code::unavailable, "it hung up during the handshake");
  }
  const std::shared_ptr<void> ends(nullptr, [own](void*) { stop(own); });
  return [own, remote, ends](std::uint64_t call, std::string_view op, std::string request) {
    caf::send_as(own, remote, call, std::string(op), std::move(request));
  };
}

} // namespace memactor::detail
