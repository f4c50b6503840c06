#include "frontends/http/transport/beast_messages.hpp"

#include "frontends/support.hpp"

#include <boost/url/url.hpp>

namespace memactor::frontend {

result<web_request> head_of(const http::request_header<>& parsed) {
  web_request head;
  head.method = parsed.method_string();
  const std::string_view target = parsed.target();
  const auto mark = target.find('?');
  head.path = target.substr(0, mark);
  if (mark != std::string_view::npos) {
    // Unlike the parsers, this takes the brackets and bars that browsers leave unescaped.
    const auto query = boost::urls::make_pct_string_view(target.substr(mark + 1));
    if (!query) {
      return error{error_code::invalid_argument, "the query has a '%' that begins no escape"};
    }
    boost::urls::url url;
    url.set_encoded_query(*query);
    for (const auto& each : url.params({/*space_as_plus=*/true})) {
      if (!each.key.empty() || each.has_value) {
        head.query[each.key] = each.value;
      }
    }
  }
  for (const auto& field : parsed) {
    auto& value = head.headers[ascii_lower(field.name_string())];
    value += value.empty() ? "" : ",";
    value += field.value();
  }
  return head;
}

http::response<http::string_body> response_of(web_reply reply, bool keep_alive) {
  http::response<http::string_body> response;
  response.result(reply.status);
  response.set(http::field::cache_control, "no-store");
  response.set("X-Content-Type-Options", "nosniff");
  response.set(http::field::connection, keep_alive ? "keep-alive" : "close");
  if (!reply.content_type.empty()) {
    response.set(http::field::content_type, reply.content_type);
  }
  for (const auto& [name, value] : reply.headers) {
    response.insert(name, value);
  }
  if (!reply.stream) {
    response.content_length(reply.body.size());
  }
  response.body() = std::move(reply.body);
  return response;
}

} // namespace memactor::frontend
