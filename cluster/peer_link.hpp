#pragma once

#include "cluster/link_system.hpp"
#include "cluster/outbox.hpp"
#include "cluster/tunnel_options.hpp"
#include "runtime/backend.hpp"

namespace memactor::net {
class loop_thread;
}

namespace memactor::detail {

class tunnel;

/// The call that asks a node for the addresses of all, one a line.
inline constexpr std::string_view list_nodes_op = "link.nodes";
/// As its request, makes the node ask the store first.
inline constexpr std::string_view fresh_listing = "fresh";

/// The call that gives the store's salt, from which a bank's owner follows. A node that answers it
/// also takes packed calls.
inline constexpr std::string_view salt_op = "link.salt";

/// Marks a call that a node has sent to its bank's owner, so that it is not forwarded again.
inline constexpr std::string_view routed_prefix = "routed.";

/// A link that this process made to a node. Once broken, it stays so. Thread-safe.
class peer_link : public std::enable_shared_from_this<peer_link> {
public:
  /// Waits for the handshakes, or for `stop`. Fails with an error that names the address. The loop
  /// and the system must outlive it.
  peer_link(net::loop_thread& loop, dialling_system& system, const std::string& address,
            const tunnel_options& options, const std::string& own_id,
            std::function<void(const std::string&)> on_event, const std::stop_token& stop);
  peer_link(const peer_link&) = delete;
  peer_link& operator=(const peer_link&) = delete;
  ~peer_link();

  bool open() const;
  /// Whether the node has missed several heartbeats. New calls had better go elsewhere.
  bool is_silent() const;
  /// Empty if the node is of a version that does not tell it.
  const std::string& salt() const { return salt_; }
  /// Whether any call awaits its reply.
  bool busy() const;

  /// Gives nothing if the call may safely be made elsewhere: the node did not take it, or the link
  /// broke and the call is a read or has a key.
  void forward(const operation_call& call, deadline until,
               std::function<void(std::optional<result<untyped>>)> done);

  /// One of the link's own calls. Nothing if it has no answer within a few seconds.
  std::optional<std::string> ask(std::string_view op, std::string_view request = "");

private:
  /// Gets nothing if the link broke, and an empty reply if the call was not taken.
  using awaited_reply = std::function<void(std::optional<std::string>)>;
  struct calls;

  void send(std::string_view op, std::string request, awaited_reply done,
            const std::stop_token& stop = {});
  void transmit(link_frame frame, std::size_t others);
  void hang_up();

  const std::string address_;
  const std::shared_ptr<calls> calls_;
  net::loop_thread& loop_;
  std::shared_ptr<tunnel> tunnel_;
  dialling_system::sender sender_;
  std::string salt_;
  /// Null for a node that takes calls only one by one.
  std::shared_ptr<link_outbox> outbox_;
};

} // namespace memactor::detail
