#include "frontends/http/mcp_route.hpp"

#include "frontends/mcp/server.hpp"
#include "frontends/support.hpp"

#include <openssl/evp.h>

namespace memactor::frontend {
namespace {

/// A header that cannot carry its value as it is holds `=?base64?...?=`.
std::string header_value(const std::string& given) {
  constexpr std::string_view opening = "=?base64?";
  constexpr std::string_view closing = "?=";
  if (given.size() < opening.size() + closing.size() || !given.starts_with(opening) ||
      !given.ends_with(closing)) {
    return given;
  }
  const auto digits = given.substr(opening.size(), given.size() - opening.size() - closing.size());
  std::string plain(digits.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(plain.data()),
                                   reinterpret_cast<const unsigned char*>(digits.data()),
                                   static_cast<int>(digits.size()));
  return plain.substr(0, static_cast<std::size_t>(
                             std::max<std::ptrdiff_t>(size - std::ranges::count(digits, '='), 0)));
}

} // namespace

web_reply answer_mcp_post(const mcp_tools& tools, const web_request& request) {
  const auto name = request.header("mcp-name");
  const mcp_headers headers{request.header("mcp-protocol-version"), request.header("mcp-method"),
                            name ? std::optional(header_value(*name)) : std::nullopt,
                            request.header("traceparent")};
  const auto answered = answer_mcp(tools, request.body, headers);
  return answered.reply ? json_reply(answered.status, *answered.reply) : web_reply{202};
}

} // namespace memactor::frontend
