#pragma once

#include "net/asio.hpp"

#include <boost/asio/post.hpp>

namespace memactor::frontend {

namespace asio = boost::asio;
using asio::awaitable;

/// Calls `start` with a callback, and awaits the value that the callback is given: once, on any
/// thread. The event loop keeps running until then.
template <class T, class Start>
awaitable<T> await_callback(const Start& start) {
  const auto initiate = [&start](auto resume) {
    struct waiting {
      decltype(resume) handler;
      asio::executor_work_guard<asio::any_io_executor> busy;
    };
    auto busy = asio::make_work_guard(asio::get_associated_executor(resume));
    const auto shared = std::make_shared<waiting>(std::move(resume), std::move(busy));
    start([shared](T value) {
      // The loop's thread takes both, since copies of this callback may outlive the loop.
      const auto loop = shared->busy.get_executor();
      asio::post(loop, [taken = std::move(*shared), value = std::move(value)]() mutable {
        taken.handler(std::move(value));
      });
    });
  };
  return asio::async_initiate<const asio::use_awaitable_t<>&, void(T)>(initiate,
                                                                       asio::use_awaitable);
}

} // namespace memactor::frontend
