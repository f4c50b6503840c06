#pragma once

#include "frontends/http/site.hpp"
#include "frontends/http/transport/callback.hpp"
#include "net/stream.hpp"

#include "frontends/http/transport/tenants.hpp"
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>

namespace memactor::frontend {

/// The threads for work that would hold up the event loop.
struct worker_pools {
  /// Large bodies, metrics, and the start of an event stream.
  asio::thread_pool brief{4};
  /// MCP calls, each of which waits for its operations.
  asio::thread_pool calls{32};
};

/// Speaks HTTP/1.1 to one client. It lives on the event loop's thread.
class web_connection {
public:
  /// One that is `surplus` answers its first request with 429.
  web_connection(web_site& site, worker_pools& workers, tenant_table& tenants, net::stream_ptr peer,
                 bool surplus);

  awaitable<void> serve();

  /// Since when it has been waiting for a request. The far future while it serves one.
  net::deadline idle_since() const { return idle_since_; }
  /// Brings an endless reply, if it is sending one, to a proper end.
  void end_stream();
  /// Ends a wait or a read whose client has hung up. Call it now and then.
  void look_for_hang_up();
  void close();

private:
  class exchange;

  web_site& site_;
  worker_pools& workers_;
  tenant_table& tenants_;
  const net::stream_ptr stream_;
  const bool surplus_;
  /// Bytes that have arrived and are not parsed yet.
  boost::beast::flat_buffer unread_;
  std::shared_ptr<reply_stream> endless_reply_;
  /// For the request that is being worked on.
  std::stop_source abandoned_{std::nostopstate};
  net::deadline working_since_;
  /// Workers read it.
  std::atomic<bool> closed_ = false;
  net::deadline idle_since_ = net::deadline::clock::now();
};

using connection_ptr = std::shared_ptr<web_connection>;

} // namespace memactor::frontend
