#pragma once

// Blocking TCP with deadlines, which Asio's synchronous calls do not have.

#include <memactor/result.hpp>

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace memactor::net {

using deadline = std::chrono::steady_clock::time_point;

struct address {
  /// A name or a number, without brackets.
  std::string host;
  std::uint16_t port = 0;

  /// From `HOST:PORT` or `[HOST]:PORT`.
  static result<address> parse(std::string_view text);
  std::string text() const;
};

bool is_ip_number(const std::string& host);

/// Owns a descriptor that does not block.
class socket {
public:
  explicit socket(int descriptor = -1) : descriptor_(descriptor) {}
  socket(socket&& other) noexcept : descriptor_(other.release()) {}
  socket& operator=(socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~socket();

  int descriptor() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

  /// Waits for `poll` events. False at the deadline.
  bool wait(short events, deadline until) const;
  /// Ends every wait on it, from any thread.
  void interrupt() const;

private:
  int descriptor_;
};

result<socket> connect(const address& peer, deadline until);

class listener {
public:
  /// Port 0 takes a free one.
  static result<listener> open(const address& wanted);

  const address& bound() const { return bound_; }
  bool on_loopback() const { return on_loopback_; }

  /// Nothing at the deadline, or once it is interrupted.
  std::optional<socket> accept(deadline until) const;
  void interrupt() const { socket_.interrupt(); }

private:
  socket socket_;
  address bound_;
  bool on_loopback_ = false;
};

} // namespace memactor::net
