#pragma once

// An actor system that talks to others over sockets which it is handed. A process has one for the
// links that it accepts and one for those that it makes, since CAF would take the second connection
// between two nodes for a redundant one.

#include <memactor/trace.hpp>

namespace memactor::detail {

class completion_queue;

/// Takes calls from every peer that is handed to it. Thread-safe.
class accepting_system {
public:
  using replier = std::function<void(std::string)>;
  struct service {
    /// Must reply exactly once, on any thread. The token stops if the peer cancels or leaves.
    std::function<void(const std::string& op, const std::string& request, std::stop_token, replier)>
        call;
    std::function<subscription(trace_callback)> subscribe;
  };

  explicit accepting_system(service offered);
  ~accepting_system();

  /// Takes over the descriptor of a tunnel's inner end.
  void adopt(int inner);

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

/// Makes calls to peers. Thread-safe.
class dialling_system {
public:
  /// The call that has a node send its trace events from then on.
  static constexpr std::string_view subscribe_op = "link.subscribe";

  /// Cancels the call whose number is its request. It has no reply.
  static constexpr std::string_view cancel_op = "link.cancel";

  /// Its request is packed calls, and their replies come packed as those of the call 0.
  static constexpr std::string_view batch_op = "link.batch";

  struct listener {
    std::function<void(std::uint64_t call, std::string reply)> on_reply;
    std::function<void(const std::string& event)> on_event;
  };
  using sender = std::function<void(std::uint64_t call, std::string_view op, std::string request)>;

  dialling_system();
  ~dialling_system();

  /// Takes over the descriptor of a tunnel's inner end. Waits for CAF's own handshake, and fails
  /// with `unavailable`. The listener is called until the sender is dropped, which must be before
  /// this system is.
  sender attach(int inner, listener heard);

  /// For the links' outboxes.
  const std::shared_ptr<completion_queue>& timers() const;

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

} // namespace memactor::detail
