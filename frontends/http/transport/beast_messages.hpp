#pragma once

// Between Beast's messages and ours.

#include "frontends/http/message.hpp"

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>

namespace memactor::frontend {

namespace http = boost::beast::http;

/// Without the body. Fails if the query is malformed.
result<web_request> head_of(const http::request_header<>& parsed);

/// With `Content-Length`, unless the reply is endless.
http::response<http::string_body> response_of(web_reply reply, bool keep_alive);

} // namespace memactor::frontend
