#include "net/sockets.hpp"

#include <boost/asio/connect.hpp>
#include <fmt/core.h>

namespace memactor::net {

namespace {

/// The wait after a failed accept, which mostly means that descriptors have run out.
constexpr std::chrono::milliseconds accept_pause(20);

error cannot(std::string_view action, const address& where, const io_error& cause) {
  return {error_code::unavailable,
          fmt::format("cannot {} {}: {}", action, where.text(), cause.message())};
}

void set_options(tcp::socket& connected) {
  io_error ignored;
  std::ignore = connected.set_option(tcp::no_delay(true), ignored);
  close_on_exec(connected.native_handle());
}

stream_ptr accepted(tcp::socket peer) {
  set_options(peer);
  return std::make_shared<stream>(std::move(peer));
}

} // namespace

result<endpoints> resolve(asio::io_context& loop, const address& where) {
  io_error problem;
  auto found = tcp::resolver(loop).resolve(where.host, std::to_string(where.port),
                                           tcp::resolver::numeric_service, problem);
  if (problem) {
    return cannot("find", where, problem);
  }
  return found;
}

awaitable<result<stream_ptr>> connect(address peer, endpoints found, deadline until) {
  const auto loop = co_await asio::this_coro::executor;
  io_error problem;
  for (const auto& each : found) {
    auto made = std::make_shared<stream>(tcp::socket(loop));
    if (made->socket().open(each.endpoint().protocol(), problem)) {
      continue;
    }
    set_options(made->socket());
    made->expires_at(until);
    co_await made->socket().async_connect(each.endpoint(), into(problem));
    if (!problem) {
      co_return made;
    }
    if (made->expired()) {
      problem = asio::error::timed_out;
    }
  }
  co_return cannot("connect to", peer, problem);
}

result<listener> listener::open(asio::io_context& loop, const address& wanted) {
  const auto found = resolve(loop, wanted);
  if (!found) {
    return found.error();
  }
  listener made(loop);
  try {
    made.acceptor_ = tcp::acceptor(loop, found->begin()->endpoint());
    made.acceptor_.non_blocking(true);
  } catch (const boost::system::system_error& cause) {
    return cannot("listen on", wanted, cause.code());
  }
  close_on_exec(made.acceptor_.native_handle());
  const auto own = made.acceptor_.local_endpoint();
  made.bound_ = {wanted.host, own.port()};
  made.on_loopback_ = own.address().is_loopback();
  return made;
}

awaitable<stream_ptr> listener::accept() {
  while (acceptor_.is_open()) {
    io_error problem;
    auto peer = co_await acceptor_.async_accept(into(problem));
    if (!problem) {
      co_return accepted(std::move(peer));
    }
    asio::steady_timer pause(acceptor_.get_executor(), accept_pause);
    co_await pause.async_wait(into(problem));
  }
  co_return nullptr;
}

stream_ptr listener::accept_waiting() {
  io_error problem;
  auto peer = acceptor_.accept(problem);
  return problem ? nullptr : accepted(std::move(peer));
}

void listener::close() {
  io_error ignored;
  std::ignore = acceptor_.close(ignored);
}

} // namespace memactor::net
