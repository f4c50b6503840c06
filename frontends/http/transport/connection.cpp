#include "frontends/http/transport/connection.hpp"

#include "frontends/http/transport/beast_messages.hpp"
#include "frontends/support.hpp"

#include <boost/asio/write.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <poll.h>

namespace memactor::frontend {
namespace {

constexpr std::uint32_t max_head_bytes = 16U << 10U;
constexpr std::size_t max_unread_bytes = 64U << 10U;
constexpr double slowest_bytes_per_second = 64U << 10U;
/// The body of a refused request is read past if it is this small, so that the connection lives on.
constexpr std::size_t max_skipped_bytes = 64U << 10U;
/// A longer body is parsed by a worker.
constexpr std::size_t max_inline_bytes = 64U << 10U;
constexpr double keep_alive_seconds = 75;
constexpr double linger_seconds = 2;
constexpr std::chrono::milliseconds half_close_grace(200);
constexpr std::string_view go_ahead = "HTTP/1.1 100 Continue\r\n\r\n";

bool is_parse_error(const net::io_error& problem) {
  return problem.category() == make_error_code(http::error::bad_method).category() &&
         problem != http::error::end_of_stream && problem != http::error::partial_message;
}

/// A client says nothing while it takes an endless reply, so reading only finds out that it left.
awaitable<void> watch_for_hang_up(net::stream_ptr client, std::shared_ptr<reply_stream> parts) {
  std::array<char, 256> ignored{};
  for (net::io_error problem; !problem;) {
    co_await client->async_read_some(asio::buffer(ignored), net::into(problem));
  }
  parts->cancel();
}

} // namespace

/// A request that could not be read whole, and the last reply that its connection gets.
struct cut_short {
  std::optional<web_reply> reply;
};

/// One request and its reply.
class web_connection::exchange {
public:
  explicit exchange(web_connection& owner)
      : owner_(owner), site_(owner.site_), stream_(*owner.stream_), unread_(owner.unread_) {
    parser_.header_limit(max_head_bytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
  }
  exchange(const exchange&) = delete;
  exchange& operator=(const exchange&) = delete;
  ~exchange() { site_.buffered_bytes -= reserved_; }

  /// True if the connection can take another request.
  awaitable<bool> run(double idle_seconds) {
    std::optional<web_reply> reply;
    bool keep_alive = false;
    try {
      co_await read_head(idle_seconds);
      reply = co_await answer();
      keep_alive = parser_.is_done() && parser_.keep_alive() && !reply->stream &&
                   !site_.stopping.stop_requested() && !owner_.surplus_;
    } catch (cut_short& ended) {
      reply = std::move(ended.reply);
    }
    if (!reply) {
      co_return false;
    }
    const bool sent = co_await send(*std::move(reply), keep_alive);
    if (sent && !keep_alive) {
      co_await stream_.linger(after_seconds(parser_.is_done() ? 0 : linger_seconds));
    }
    co_return sent&& keep_alive;
  }

private:
  double seconds_for(std::size_t bytes) const {
    return site_.limits.client_seconds + static_cast<double>(bytes) / slowest_bytes_per_second;
  }
  void allow_time_for(std::size_t bytes) { stream_.expires_at(after_seconds(seconds_for(bytes))); }

  void check_read(const net::io_error& problem) const {
    if (!problem) {
      return;
    }
    if (stream_.expired()) {
      throw cut_short{error_reply({error_code::timeout, "the request came too slowly"}, 408)};
    }
    if (problem == http::error::header_limit || problem == http::error::buffer_overflow) {
      const auto cause = fmt::format("the headers are longer than {} bytes", max_head_bytes);
      throw cut_short{error_reply({error_code::too_large, cause}, 431)};
    }
    if (is_parse_error(problem)) {
      const auto cause = "this is not an HTTP/1.1 request: " + problem.message();
      throw cut_short{error_reply({error_code::invalid_argument, cause})};
    }
    throw cut_short{};
  }

  awaitable<void> read_head(double idle_seconds) {
    constexpr std::size_t first_read_bytes = 2048;
    net::io_error problem;
    if (unread_.size() == 0) {
      if (unread_.capacity() > first_read_bytes) {
        unread_.shrink_to_fit();
      }
      stream_.expires_at(after_seconds(idle_seconds));
      const auto room = unread_.prepare(first_read_bytes);
      unread_.commit(co_await stream_.async_read_some(room, net::into(problem)));
      if (problem) {
        throw cut_short{};
      }
    }
    allow_time_for(0);
    co_await http::async_read_header(stream_, unread_, parser_, net::into(problem));
    check_read(problem);
    if (!stream_.is_open()) {
      throw cut_short{};
    }
    owner_.idle_since_ = net::deadline::max();
    auto head = head_of(parser_.get());
    if (!head) {
      throw cut_short{error_reply(head.error())};
    }
    request_ = *std::move(head);
  }

  void reserve(std::uint64_t bytes) {
    const auto& limits = site_.limits;
    if (bytes > limits.body_bytes) {
      throw cut_short{error_reply(too_long("the request", limits.body_bytes))};
    }
    if (!hold(bytes)) {
      throw cut_short{error_reply(
          {error_code::overloaded, "too many large requests are arriving; try again later"})};
    }
  }

  /// Counts so many bytes as this exchange's. False if the server or the token has no room for
  /// them.
  bool hold(std::size_t bytes) {
    if (bytes <= reserved_) {
      return true;
    }
    const std::size_t all = site_.buffered_bytes + bytes - reserved_;
    const bool has_room =
        all <= site_.limits.buffered_bytes || all == bytes || bytes <= max_inline_bytes;
    if (!has_room || (visit_ && !visit_->hold_bytes(bytes, all))) {
      return false;
    }
    site_.buffered_bytes = all;
    reserved_ = bytes;
    return true;
  }

  awaitable<void> read_body() {
    reserve(parser_.content_length().value_or(0));
    net::io_error problem;
    if (expects_continue() && !parser_.is_done()) {
      allow_time_for(0);
      co_await asio::async_write(stream_, asio::buffer(go_ahead), net::into(problem));
    }
    if (parser_.chunked() || reserved_ > unread_.capacity()) {
      // Beast reads no more at a time than the buffer has room for.
      unread_.reserve(max_unread_bytes);
    }
    const auto began = net::deadline::clock::now();
    auto& body = parser_.get().body();
    while (!parser_.is_done()) {
      const std::chrono::duration<double> taken = net::deadline::clock::now() - began;
      const double seconds_left = seconds_for(body.size()) - taken.count();
      stream_.expires_at(after_seconds(seconds_left));
      co_await http::async_read_some(stream_, unread_, parser_, net::into(problem));
      check_read(problem);
      reserve(body.size());
    }
    request_.body = std::move(body);
  }

  bool expects_continue() const {
    return ascii_lower(request_.header("expect").value_or("")) == "100-continue";
  }

  void route(const action_handler& done) const {
    // A busy server is not a dead one, and must not be restarted for it.
    if (owner_.surplus_ && request_.path != "/healthz") {
      done(error_reply(
          {error_code::overloaded, "the server has too many connections; try again later"}));
    } else {
      site_.route(request_, done);
    }
  }

  /// Any thread may call what it gives, at any time.
  std::function<void()> turn_ender() const {
    return [turn = std::weak_ptr(visit_), loop = stream_.get_executor()] {
      asio::post(loop, [turn] {
        if (const auto visit = turn.lock()) {
          visit->end_turn();
        }
      });
    };
  }

  void start(const web_work& work, const reply_handler& done, net::deadline too_late) const {
    const auto guarded = [this, &work, done, too_late] {
      if (owner_.closed_ || net::deadline::clock::now() > too_late) {
        done(error_reply({error_code::overloaded, "no worker was free; try again later"}));
        return;
      }
      try {
        work.start(request_, done);
      } catch (const failure& refused) {
        done(error_reply(refused.problem()));
      } catch (const std::exception& unexpected) {
        done(error_reply({error_code::internal, unexpected.what()}));
      }
    };
    if (work.blocks == blocking::for_a_call) {
      asio::post(owner_.workers_.calls, guarded);
    } else if (work.blocks == blocking::briefly || request_.body.size() > max_inline_bytes) {
      asio::post(owner_.workers_.brief, guarded);
    } else {
      guarded();
    }
  }

  awaitable<web_reply> answer() {
    const auto find_route = [this](const action_handler& done) { route(done); };
    auto action = co_await await_callback<web_action>(find_route);
    if (const auto* work = std::get_if<web_work>(&action); work != nullptr && work->tenant) {
      try {
        visit_ = std::make_shared<tenant_table::visit>(owner_.tenants_, *work->tenant);
      } catch (const failure& refused) {
        action = error_reply(refused.problem());
      }
    }
    if (auto* refused = std::get_if<web_reply>(&action)) {
      // It counts against no token, so a newcomer may take its place.
      owner_.idle_since_ = net::deadline::clock::now();
      const bool small = parser_.content_length().value_or(max_skipped_bytes) < max_skipped_bytes;
      if (small && !expects_continue()) {
        co_await read_body();
      }
      co_return std::move(*refused);
    }
    const auto& wanted = std::get<web_work>(action);
    co_await read_body();
    request_.end_turn = turn_ender();
    const auto work = [&](const reply_handler& done) {
      const auto too_late = after_seconds(site_.limits.client_seconds);
      if (visit_) {
        visit_->await_turn(wanted.blocks,
                           [this, &wanted, done, too_late] { start(wanted, done, too_late); });
      } else {
        start(wanted, done, too_late);
      }
    };
    owner_.abandoned_ = std::stop_source();
    owner_.working_since_ = net::deadline::clock::now();
    request_.abandoned = owner_.abandoned_.get_token();
    auto reply = co_await await_callback<web_reply>(work);
    owner_.abandoned_ = std::stop_source(std::nostopstate);
    if (visit_) {
      visit_->end_turn(request_.body.size() + reply.body.size());
    }
    if (!hold(reply.body.size()) && reply.can_be_asked_again) {
      reply = error_reply(
          {error_code::overloaded, "too many large replies are leaving; try again later"});
    }
    co_return reply;
  }

  /// False if the client did not take it all.
  awaitable<bool> send(web_reply reply, bool keep_alive) {
    const auto parts = request_.method == "HEAD" ? nullptr : reply.stream;
    const bool chunked = parts && parser_.get().version() >= 11;
    auto response = response_of(std::move(reply), keep_alive);
    if (chunked) {
      response.chunked(true);
    }
    http::response_serializer<http::string_body> serializer(response);
    allow_time_for(response.body().size());
    net::io_error problem;
    if (parts || request_.method == "HEAD") {
      co_await http::async_write_header(stream_, serializer, net::into(problem));
    } else {
      co_await http::async_write(stream_, serializer, net::into(problem));
    }
    if (parts && !problem) {
      co_return co_await send_parts(parts, chunked);
    }
    co_return !problem;
  }

  awaitable<bool> send_parts(std::shared_ptr<reply_stream> parts, bool chunked) {
    owner_.endless_reply_ = parts;
    if (site_.stopping.stop_requested()) {
      parts->cancel();
    }
    asio::co_spawn(stream_.get_executor(), watch_for_hang_up(owner_.stream_, parts),
                   asio::detached);
    const auto next_part = [&parts](const part_handler& done) { parts->next(done); };
    for (net::io_error problem; !problem;) {
      stream_.expires_at(net::deadline::max());
      // The last part is empty, and so is the chunk that ends a reply.
      const auto part = co_await await_callback<std::string>(next_part);
      allow_time_for(part.size());
      if (chunked) {
        const auto chunk = http::make_chunk(asio::buffer(part));
        co_await asio::async_write(stream_, chunk, net::into(problem));
      } else {
        co_await asio::async_write(stream_, asio::buffer(part), net::into(problem));
      }
      if (part.empty()) {
        co_return !problem;
      }
    }
    co_return false;
  }

  web_connection& owner_;
  web_site& site_;
  net::stream& stream_;
  boost::beast::flat_buffer& unread_;
  http::request_parser<http::string_body> parser_;
  web_request request_;
  std::size_t reserved_ = 0;
  std::shared_ptr<tenant_table::visit> visit_;
};

web_connection::web_connection(web_site& site, worker_pools& workers, tenant_table& tenants,
                               net::stream_ptr peer, bool surplus)
    : site_(site), workers_(workers), tenants_(tenants), stream_(std::move(peer)),
      surplus_(surplus), unread_(max_unread_bytes) {}

awaitable<void> web_connection::serve() {
  double idle_seconds = site_.limits.client_seconds;
  if (site_.tls) {
    stream_->expires_at(after_seconds(idle_seconds));
    const auto refused = co_await stream_->secure(*site_.tls, std::nullopt);
    if (refused) {
      co_return;
    }
  }
  for (bool open = true; open; idle_seconds = keep_alive_seconds) {
    exchange next(*this);
    open = co_await next.run(idle_seconds);
    idle_since_ = net::deadline::clock::now();
  }
}

void web_connection::end_stream() {
  if (endless_reply_) {
    endless_reply_->cancel();
  }
}

void web_connection::look_for_hang_up() {
  // A client may end its half of the connection, and still want a quick reply.
  if (!abandoned_.stop_possible() ||
      net::deadline::clock::now() - working_since_ < half_close_grace) {
    return;
  }
  pollfd peer{.fd = stream_->socket().native_handle(), .events = POLLRDHUP, .revents = 0};
  if (::poll(&peer, 1, 0) > 0) {
    abandoned_.request_stop();
  }
}

void web_connection::close() {
  closed_ = true;
  abandoned_.request_stop();
  end_stream();
  stream_->close();
}

} // namespace memactor::frontend
