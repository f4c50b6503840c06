#pragma once

// The part of Asio that this project uses. It is slow to compile, so few files include it.

#include <utility> // Boost 1.81's awaitable.hpp needs it first.

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fcntl.h>

#include <thread>

namespace memactor::net {

namespace asio = boost::asio;
using asio::awaitable;
using asio::ip::tcp;
using deadline = std::chrono::steady_clock::time_point;
using io_error = boost::system::error_code;

/// Awaits an operation, which leaves its failure in `problem` and does not throw.
inline auto into(io_error& problem) { return asio::redirect_error(asio::use_awaitable, problem); }

/// Asio leaves its descriptors open to the programs that this one starts.
inline void close_on_exec(int descriptor) { ::fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

/// An event loop on a thread of its own. Its end abandons the work that is left.
class loop_thread {
public:
  loop_thread() = default;
  loop_thread(const loop_thread&) = delete;
  loop_thread& operator=(const loop_thread&) = delete;
  ~loop_thread() {
    context_.stop();
    thread_.join();
  }

  asio::io_context& context() { return context_; }

private:
  asio::io_context context_{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy_{context_.get_executor()};
  std::thread thread_{[this] { context_.run(); }};
};

} // namespace memactor::net
