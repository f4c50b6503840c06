#include "frontends/http/message.hpp"

#include "frontends/operations.hpp"
#include "frontends/support.hpp"

namespace memactor::frontend {
namespace {

unsigned status_for(error_code code) {
  switch (code) {
  case error_code::invalid_argument: return 400;
  case error_code::denied: return 403;
  case error_code::not_found: return 404;
  case error_code::conflict: return 409;
  case error_code::too_large: return 413;
  case error_code::overloaded: return 429;
  case error_code::cancelled:
  case error_code::unavailable: return 503;
  case error_code::timeout: return 504;
  default: return 500;
  }
}

} // namespace

web_reply json_reply(unsigned status, const boost::json::value& body) {
  return {status, "application/json", write_json(body) + '\n'};
}

web_reply error_reply(const error& cause, unsigned status) {
  auto reply = json_reply(status != 0 ? status : status_for(cause.code), envelope(cause));
  if (reply.status == 429 || reply.status == 503) {
    reply.headers.emplace_back("Retry-After", "1");
  } else if (reply.status == 401) {
    reply.headers.emplace_back("WWW-Authenticate", "Bearer");
  }
  return reply;
}

} // namespace memactor::frontend
