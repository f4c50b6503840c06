// An agent on Boost.Asio awaits the memory, and gives up a wait when a timer wins.

#include <memactor/asio.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include <iostream>

namespace asio = boost::asio;
using namespace memactor;
using namespace asio::experimental::awaitable_operators;

namespace {

asio::awaitable<void> agent(runtime memory, bool* has_given_up) {
  const save_note_request note{.bank = "team", .content = "The launch moved to May"};
  const auto stored = co_await async_call(memory, note, asio::use_awaitable);
  std::cout << "stored " << stored.value().ids.front() << '\n';

  const watch_request news{.bank = "team", .wait_ms = 60'000};
  asio::steady_timer patience(co_await asio::this_coro::executor, std::chrono::milliseconds(50));
  const auto first = co_await (async_call(memory, news, asio::use_awaitable) ||
                               patience.async_wait(asio::use_awaitable));
  *has_given_up = first.index() == 1;
  std::cout << (*has_given_up ? "nobody answered" : "there is news") << '\n';
}

} // namespace

int main() {
  bool has_given_up = false;
  asio::io_context loop;
  asio::co_spawn(loop, agent(runtime::open().value(), &has_given_up), asio::detached);
  loop.run();
  return has_given_up ? 0 : 1;
}
