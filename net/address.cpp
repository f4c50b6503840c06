#include "net/address.hpp"

#include <boost/asio/ip/address.hpp>
#include <fmt/core.h>

#include <charconv>

namespace memactor::net {

result<address> address::parse(std::string_view text) {
  const auto colon = text.rfind(':');
  auto host = text.substr(0, colon);
  const auto digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  address parsed{std::string(host)};
  const auto [end, status] =
      std::from_chars(digits.data(), digits.data() + digits.size(), parsed.port);
  if (host.empty() || status != std::errc() || end != digits.data() + digits.size()) {
    return error{error_code::invalid_argument,
                 fmt::format("'{}' is not an address of the form HOST:PORT", text)};
  }
  return parsed;
}

std::string address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

bool is_ip_number(const std::string& host) {
  boost::system::error_code problem;
  boost::asio::ip::make_address(host, problem);
  return !problem;
}

} // namespace memactor::net
