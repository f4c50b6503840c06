#include "cluster/tunnel.hpp"

#include "core/base/failure.hpp"
#include "core/base/time.hpp"

#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/write.hpp>

#include <charconv>

namespace memactor::detail {
namespace {

namespace asio = boost::asio;

constexpr double greeting_seconds = 5;
constexpr std::size_t relay_buffer_bytes = 64U << 10U;
// A greeting is this word, a protocol in four digits, a space, an id of 16 bytes and a line feed.
constexpr std::string_view greeting_word = "memactor-link ";
constexpr std::size_t protocol_digits = 4;
constexpr std::size_t greeting_bytes = greeting_word.size() + protocol_digits + 1 + 16 + 1;

[[noreturn]] void not_a_node() {
  fail(error_code::unavailable,
       "it did not answer as a node does; both sides need the same 'cluster.certificates'");
}

void check_protocol(std::string_view greeting) {
  const auto digits = greeting.substr(greeting_word.size(), protocol_digits);
  std::uint64_t protocol = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), protocol);
  if (protocol != link_protocol) {
    invalid("it speaks link protocol {}, and this version of memactor speaks {}", protocol,
            link_protocol);
  }
}

} // namespace

tunnel_options::tunnel_options(const cluster_config& settings, log_sink sink)
    : silence_seconds(settings.lease_seconds), log(std::move(sink)) {
  if (const auto& folder = settings.certificates) {
    tls = unwrap(
        net::tls_identity::load(*folder + "/node.pem", *folder + "/node.key", *folder + "/ca.pem"));
  }
}

tunnel::tunnel(net::stream_ptr peer, tunnel_options options)
    : peer_(std::move(peer)), options_(std::move(options)), inner_(peer_->get_executor()) {}

net::awaitable<std::string> tunnel::greet(std::optional<std::string> server_name,
                                          std::string own_id) {
  peer_->expires_at(after_seconds(greeting_seconds));
  if (options_.tls) {
    const auto refused = co_await peer_->secure(*options_.tls, server_name);
    if (refused) {
      throw failure(*refused);
    }
  }
  const auto own = fmt::format("{}{:04} {:16}\n", greeting_word, link_protocol, own_id);
  std::string heard;
  // A server says nothing to a stranger.
  if (!server_name) {
    heard = co_await read_greeting();
  }
  net::io_error problem;
  co_await asio::async_write(*peer_, asio::buffer(own), net::into(problem));
  if (problem) {
    not_a_node();
  }
  if (server_name) {
    heard = co_await read_greeting();
  }
  check_protocol(heard);
  co_return heard.substr(greeting_word.size() + protocol_digits);
}

net::awaitable<std::string> tunnel::read_greeting() {
  std::string heard(greeting_bytes, '\0');
  for (std::size_t size = 0; size < heard.size();) {
    net::io_error problem;
    size += co_await peer_->async_read_some(asio::buffer(heard) + size, net::into(problem));
    const auto start = std::string_view(heard).substr(0, std::min(size, greeting_word.size()));
    if (problem || !greeting_word.starts_with(start)) {
      not_a_node();
    }
  }
  co_return heard;
}

int tunnel::open_inner_end() {
  asio::local::stream_protocol::socket theirs(inner_.get_executor());
  net::io_error problem;
  if (asio::local::connect_pair(inner_, theirs, problem) || theirs.non_blocking(true, problem)) {
    fail(error_code::unavailable, "cannot make a socket pair: {}", problem.message());
  }
  net::close_on_exec(inner_.native_handle());
  net::close_on_exec(theirs.native_handle());
  return theirs.release();
}

net::awaitable<void> tunnel::relay() {
  asio::co_spawn(inner_.get_executor(), carry_out(shared_from_this()), asio::detached);
  co_await carry_in();
  close();
}

net::awaitable<void> tunnel::carry_in() {
  std::vector<char> buffer(relay_buffer_bytes);
  for (net::io_error problem; !problem;) {
    peer_->expires_at(after_seconds(options_.silence_seconds));
    const auto size = co_await peer_->async_read_some(asio::buffer(buffer), net::into(problem));
    if (!problem) {
      last_heard_ = deadline::clock::now();
      co_await asio::async_write(inner_, asio::buffer(buffer, size), net::into(problem));
    }
  }
}

net::awaitable<void> tunnel::carry_out(std::shared_ptr<tunnel> self) {
  std::vector<char> buffer(relay_buffer_bytes);
  for (net::io_error problem; !problem;) {
    const auto size =
        co_await self->inner_.async_read_some(asio::buffer(buffer), net::into(problem));
    if (!problem) {
      co_await asio::async_write(*self->peer_, asio::buffer(buffer, size), net::into(problem));
    }
  }
  self->close();
}

void tunnel::close() {
  net::io_error ignored;
  std::ignore = inner_.close(ignored);
  peer_->close();
}

} // namespace memactor::detail
