#include "actors/cluster/tunnel.hpp"

#include "core/base/failure.hpp"
#include "core/base/time.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <charconv>

namespace memactor::detail {
namespace {

constexpr double greeting_seconds = 5;
// A greeting is this word, a protocol in four digits, a space, an id of 16 bytes and a line feed.
constexpr std::string_view greeting_word = "memactor-link ";
constexpr std::size_t protocol_digits = 4;
constexpr std::size_t greeting_bytes = greeting_word.size() + protocol_digits + 1 + 16 + 1;

/// One direction of a relay.
struct lane {
  net::stream& from;
  net::stream& to;
  std::vector<char> buffer = std::vector<char>(64U << 10U);
  std::string_view held{};
  bool ended = false;

  /// True if any bytes moved.
  bool move() {
    const auto moved = held.empty() ? from.read_some(buffer, {}) : to.write_some(held, {});
    ended = moved == 0U;
    held = held.empty() ? std::string_view(buffer.data(), moved.value_or(0))
                        : held.substr(moved.value_or(0));
    return moved.value_or(0) > 0;
  }
};

pollfd wish_of(const lane& outgoing, const lane& incoming) {
  const auto events = static_cast<short>((outgoing.held.empty() ? POLLIN : 0) |
                                         (incoming.held.empty() ? 0 : POLLOUT));
  return {events != 0 ? outgoing.from.raw().descriptor() : -1, events, 0};
}

} // namespace

tunnel_options::tunnel_options(const cluster_config& settings)
    : silence_seconds(settings.lease_seconds) {
  if (const auto& folder = settings.certificates) {
    tls = unwrap(
        net::tls_identity::load(*folder + "/node.pem", *folder + "/node.key", *folder + "/ca.pem"));
  }
}

std::string greet(net::stream& peer, const tunnel_options& options,
                  const std::optional<std::string>& server_name, std::string_view own_id) {
  const auto until = after_seconds(greeting_seconds);
  if (const auto problem =
          options.tls ? peer.secure(*options.tls, server_name, until) : std::nullopt) {
    throw failure(*problem);
  }
  const auto own = fmt::format("{}{:04} {:16}\n", greeting_word, link_protocol, own_id);
  std::string heard(greeting_bytes, '\0');
  // A server says nothing to a stranger.
  bool sound = !server_name || peer.write(own, until);
  for (std::size_t size = 0; sound && size < heard.size();) {
    const auto got = peer.read_some(std::span(heard).subspan(size), until).value_or(0);
    size += got;
    sound = got > 0 && greeting_word.starts_with(
                           std::string_view(heard).substr(0, std::min(size, greeting_word.size())));
  }
  if (!sound || (!server_name && !peer.write(own, until))) {
    fail(error_code::unavailable,
         "it did not answer as a node does; both sides need the same 'cluster.certificates'");
  }
  std::uint64_t protocol = 0;
  std::from_chars(&heard[greeting_word.size()], &heard[greeting_word.size() + protocol_digits],
                  protocol);
  if (protocol != link_protocol) {
    invalid("it speaks link protocol {}, and this version of memactor speaks {}", protocol,
            link_protocol);
  }
  return heard.substr(greeting_word.size() + protocol_digits);
}

std::pair<net::socket, net::socket> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail(error_code::unavailable, "cannot make a socket pair: {}",
         std::generic_category().message(errno));
  }
  return {net::socket(ends[0]), net::socket(ends[1])};
}

void relay(net::stream& peer, net::stream& inner, const tunnel_options& options) {
  constexpr int look_again_ms = 100;
  lane arriving{peer, inner};
  lane leaving{inner, peer};
  for (auto silent_at = after_seconds(options.silence_seconds);
       !arriving.ended && !leaving.ended;) {
    const bool heard = arriving.move();
    if (heard) {
      silent_at = after_seconds(options.silence_seconds);
    }
    if (!leaving.move() && !heard && !arriving.ended && !leaving.ended) {
      if (deadline::clock::now() >= silent_at) {
        return;
      }
      std::array watched{wish_of(arriving, leaving), wish_of(leaving, arriving)};
      ::poll(watched.data(), watched.size(), look_again_ms);
    }
  }
}

} // namespace memactor::detail
