#pragma once

#include "actors/cluster/link_system.hpp"
#include "actors/cluster/tunnel.hpp"
#include "actors/edge.hpp"

#include <thread>

namespace memactor::detail {

/// The call that asks a node for the addresses of all, one a line.
inline constexpr std::string_view list_nodes_op = "link.nodes";
/// As its request, makes the node ask the store first.
inline constexpr std::string_view fresh_listing = "fresh";

/// Marks a call that a node has sent to its bank's owner, so that it is not forwarded again.
inline constexpr std::string_view routed_prefix = "routed.";

/// A link that this process made to a node. Once broken, it stays so. Thread-safe.
class peer_link {
public:
  /// Waits for the handshakes. Fails with an error that names the address.
  peer_link(dialling_system& system, const std::string& address, const tunnel_options& options,
            const std::string& own_id, std::function<void(const std::string&)> on_event);
  peer_link(const peer_link&) = delete;
  peer_link& operator=(const peer_link&) = delete;
  ~peer_link();

  bool open() const;
  /// Whether any call awaits its reply.
  bool busy() const;

  /// Gives nothing if the call may safely be made elsewhere: the node did not take it, or the link
  /// broke and the call is a read or has a key.
  void forward(const edge_call& call, deadline until,
               std::function<void(std::optional<result<parcel>>)> done);

  /// One of the link's own calls. Nothing if it has no answer within a few seconds.
  std::optional<std::string> ask(std::string_view op, std::string_view request = "");

private:
  /// Gets nothing if the link broke, and an empty reply if the call was not taken.
  using awaited_reply = std::function<void(std::optional<std::string>)>;
  struct calls;

  void send(std::string_view op, std::string request, awaited_reply done);

  const std::string address_;
  const std::shared_ptr<calls> calls_;
  std::optional<net::stream> peer_;
  std::optional<net::stream> inner_;
  dialling_system::sender sender_;
  std::thread relay_;
};

} // namespace memactor::detail
