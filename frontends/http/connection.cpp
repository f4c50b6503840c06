#include "frontends/http/connection.hpp"

#include "frontends/support.hpp"

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include <charconv>
#include <utility>

namespace memactor::frontend {
namespace {

namespace http = boost::beast::http;
using net::deadline;

constexpr std::uint32_t max_head_bytes = 16U << 10U;
constexpr std::size_t slowest_bytes_per_second = 64U << 10U;
/// The body of a refused request is read past if it is this small, so that the connection lives on.
constexpr std::size_t max_skipped_bytes = 64U << 10U;
constexpr double keep_alive_seconds = 75;
constexpr double linger_seconds = 2;

deadline in_seconds(double seconds) {
  return deadline::clock::now() +
         std::chrono::duration_cast<deadline::duration>(std::chrono::duration<double>(seconds));
}

/// Unlike the rest of a URL, a query may write a space as `+`.
std::string query_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const auto* digits = text.data() + at + 1;
    const bool escape = text[at] == '%' && at + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += escape ? static_cast<char>(byte) : text[at] == '+' ? ' ' : text[at];
    at += escape ? 2 : 0;
  }
  return plain;
}

web_request head_of(const http::request<http::string_body>& parsed) {
  web_request head;
  head.method = parsed.method_string();
  const std::string_view target = parsed.target();
  const auto mark = std::min(target.find('?'), target.size());
  head.path = target.substr(0, mark);
  for (const auto pair : split(target.substr(std::min(mark + 1, target.size())), '&')) {
    const auto equals = std::min(pair.find('='), pair.size());
    head.query[query_decoded(pair.substr(0, equals))] =
        query_decoded(pair.substr(std::min(equals + 1, pair.size())));
  }
  for (const auto& field : parsed) {
    auto& value = head.headers[lower(field.name_string())];
    value += (value.empty() ? "" : ",") + std::string(field.value());
  }
  return head;
}

std::string head_text(const web_reply& reply, bool keep_alive) {
  auto text = fmt::format(
      "HTTP/1.1 {} {}\r\nCache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
      "Connection: {}\r\n",
      reply.status, std::string_view(http::obsolete_reason(http::int_to_status(reply.status))),
      keep_alive ? "keep-alive" : "close");
  if (!reply.content_type.empty()) {
    text += fmt::format("Content-Type: {}\r\n", reply.content_type);
  }
  for (const auto& [name, value] : reply.headers) {
    text += fmt::format("{}: {}\r\n", name, value);
  }
  return text;
}

/// A request that could not be read whole, and the last reply that its connection gets.
struct cut_short {
  std::optional<web_reply> reply;
};

} // namespace

/// One request and its reply.
class web_connection::exchange {
public:
  explicit exchange(web_connection& owner)
      : owner_(owner), site_(owner.site_), stream_(owner.stream_), unread_(owner.unread_) {
    parser_.header_limit(max_head_bytes);
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
  }
  exchange(const exchange&) = delete;
  exchange& operator=(const exchange&) = delete;
  ~exchange() { site_.buffered_bytes -= reserved_; }

  /// True if the connection can take another request.
  bool run(double idle_seconds) {
    try {
      read_head(idle_seconds);
      const auto reply = answer();
      return send(reply, parser_.is_done() && parser_.keep_alive() && !reply.stream &&
                             !site_.stopping && !owner_.surplus_);
    } catch (const cut_short& ended) {
      return ended.reply && send(*ended.reply, false);
    }
  }

private:
  deadline allowance(std::size_t bytes) const {
    return in_seconds(site_.limits.client_seconds +
                      static_cast<double>(bytes) / slowest_bytes_per_second);
  }

  void receive(deadline until) {
    std::array<char, 32768> buffer; // NOLINT(*-member-init): it is written before it is read.
    const auto got = stream_.read_some(buffer, until);
    if (!got && (parser_.got_some() || !unread_.empty())) {
      throw cut_short{error_reply({error_code::timeout, "the request came too slowly"}, 408)};
    }
    if (got.value_or(0) == 0) {
      throw cut_short{};
    }
    unread_.append(buffer.data(), *got);
  }

  /// False if the parser needs more bytes.
  bool parse_some() {
    boost::beast::error_code problem;
    const auto used = unread_.empty() ? 0 : parser_.put(boost::asio::buffer(unread_), problem);
    unread_.erase(0, used);
    if (problem == http::error::header_limit || (used == 0 && unread_.size() > max_head_bytes)) {
      throw cut_short{
          error_reply({error_code::too_large,
                       fmt::format("the headers are longer than {} bytes", max_head_bytes)},
                      431)};
    }
    if (problem && problem != http::error::need_more) {
      throw cut_short{error_reply(
          {error_code::invalid_argument, "this is not an HTTP/1.1 request: " + problem.message()})};
    }
    return used > 0;
  }

  void read_head(double idle_seconds) {
    auto since = owner_.idle_since_.load();
    if (unread_.empty()) {
      receive(in_seconds(idle_seconds));
    }
    for (const auto until = allowance(0); !parser_.is_header_done();) {
      if (!parse_some()) {
        receive(until);
      }
    }
    if (since == deadline::max() ||
        !owner_.idle_since_.compare_exchange_strong(since, deadline::max())) {
      throw cut_short{};
    }
    request_ = head_of(parser_.get());
  }

  void reserve(std::uint64_t bytes) {
    const auto& limits = site_.limits;
    if (bytes > limits.body_bytes) {
      throw cut_short{error_reply(too_long("the request", limits.body_bytes))};
    }
    if (bytes > reserved_) {
      const auto all = site_.buffered_bytes += bytes - std::exchange(reserved_, bytes);
      if (all > limits.buffered_bytes && all > reserved_) {
        throw cut_short{error_reply(
            {error_code::overloaded, "too many large requests are arriving; try again later"})};
      }
    }
  }

  void read_body() {
    reserve(parser_.content_length().value_or(0));
    if (expects_continue() && !parser_.is_done()) {
      stream_.write("HTTP/1.1 100 Continue\r\n\r\n", allowance(0));
    }
    const auto began = deadline::clock::now();
    const auto& body = parser_.get().body();
    while (!parser_.is_done()) {
      if (!parse_some()) {
        receive(allowance(body.size()) - (deadline::clock::now() - began));
      }
      reserve(body.size());
    }
    request_.body = std::move(parser_.get().body());
  }

  bool expects_continue() const {
    return lower(request_.header("expect").value_or("")) == "100-continue";
  }

  web_reply answer() {
    try {
      // A busy server is not a dead one, and must not be restarted for it.
      auto action = owner_.surplus_ && request_.path != "/healthz"
                        ? error_reply({error_code::overloaded,
                                       "the server has too many connections; try again later"})
                        : site_.route(request_);
      if (auto* refused = std::get_if<web_reply>(&action)) {
        if (parser_.content_length().value_or(max_skipped_bytes) < max_skipped_bytes &&
            !expects_continue()) {
          read_body();
        }
        return std::move(*refused);
      }
      read_body();
      return std::get<1>(action)(request_);
    } catch (const refusal& refused) {
      return error_reply(refused.cause());
    }
  }

  bool send(const web_reply& reply, bool keep_alive) {
    auto text = head_text(reply, keep_alive);
    const bool has_body = request_.method != "HEAD";
    if (reply.stream && has_body) {
      send_parts(text, reply);
    } else {
      text += fmt::format("Content-Length: {}\r\n\r\n{}", reply.body.size(),
                          has_body ? std::string_view(reply.body) : "");
      keep_alive = stream_.write(text, allowance(text.size())) && keep_alive;
    }
    if (!keep_alive) {
      stream_.linger(in_seconds(parser_.is_done() ? 0 : linger_seconds));
    }
    return keep_alive;
  }

  void send_parts(const std::string& head, const web_reply& reply) {
    const bool chunked = parser_.get().version() >= 11;
    bool open = stream_.write(head + (chunked ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n"),
                              allowance(0));
    reply.stream([&](std::string_view part) {
      std::array<char, 256> ignored{};
      open =
          open && stream_.read_some(ignored, {}) != 0 &&
          (part.empty() || stream_.write(chunked ? fmt::format("{:x}\r\n{}\r\n", part.size(), part)
                                                 : std::string(part),
                                         allowance(part.size())));
      return open && !site_.stopping;
    });
    if (open && chunked) {
      stream_.write("0\r\n\r\n", allowance(0));
    }
  }

  web_connection& owner_;
  web_site& site_;
  net::stream& stream_;
  std::string& unread_;
  http::request_parser<http::string_body> parser_;
  web_request request_;
  std::size_t reserved_ = 0;
};

void web_connection::serve() {
  const auto patience = site_.limits.client_seconds;
  if (site_.tls && stream_.secure(*site_.tls, std::nullopt, in_seconds(patience))) {
    return;
  }
  for (auto idle_seconds = patience; exchange(*this).run(idle_seconds);
       idle_seconds = keep_alive_seconds) {
    idle_since_ = deadline::clock::now();
  }
}

bool web_connection::end_if_idle_since(net::deadline since) {
  const bool idle =
      since != deadline::max() && idle_since_.compare_exchange_strong(since, deadline::max());
  if (idle) {
    end();
  }
  return idle;
}

} // namespace memactor::frontend
