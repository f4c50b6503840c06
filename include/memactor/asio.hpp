#pragma once

// For programs on Boost.Asio. It needs only Boost's headers.

#include <memactor/runtime.hpp>

// Boost 1.81's Asio uses this without including it.
#include <utility>

#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

namespace memactor {

namespace detail {

struct start_asio_call {
  template <class Handler, class Request>
  void operator()(Handler handler, const runtime& memory, Request request) const {
    namespace asio = boost::asio;
    if (auto slot = asio::get_associated_cancellation_slot(handler); slot.is_connected()) {
      std::stop_source source;
      auto relay = [source]() mutable { source.request_stop(); };
      auto callers =
          std::make_shared<std::stop_callback<decltype(relay)>>(request.call.stop, relay);
      request.call.stop = source.get_token();
      slot.assign([source, callers](asio::cancellation_type) mutable { source.request_stop(); });
    }
    // A completion must be copyable, and a handler need not be.
    struct waiting {
      asio::executor_work_guard<asio::associated_executor_t<Handler>> work;
      Handler handler;
    };
    auto held = std::make_shared<std::optional<waiting>>(
        waiting{asio::make_work_guard(asio::get_associated_executor(handler)), std::move(handler)});
    memory.submit(std::move(request), [held](result<reply_for<Request>> outcome) {
      auto call = std::exchange(*held, std::nullopt).value();
      asio::post(call.work.get_executor(),
                 [handler = std::move(call.handler), outcome = std::move(outcome)]() mutable {
                   asio::get_associated_cancellation_slot(handler).clear();
                   std::move(handler)(std::move(outcome));
                 });
    });
  }
};

} // namespace detail

/// Starts any operation with a completion token, such as `use_awaitable`, `deferred` or a callback.
/// It completes with a `result`, on the handler's executor, which it keeps running meanwhile. A
/// cancellation through the handler's slot makes it answer `cancelled`.
///
///     watch_request next{.bank = "team", .wait_ms = 30'000};
///     auto news = co_await async_call(memory, next, boost::asio::use_awaitable);
template <class Request, class Token>
auto async_call(const runtime& memory, Request request, Token&& token) {
  return boost::asio::async_initiate<Token, void(result<reply_for<Request>>)>(
      detail::start_asio_call(), token, memory, std::move(request));
}

} // namespace memactor
