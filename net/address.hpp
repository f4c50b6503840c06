#pragma once

#include <memactor/result.hpp>

#include <cstdint>

namespace memactor::net {

struct address {
  /// A name or a number, without brackets.
  std::string host;
  std::uint16_t port = 0;

  /// From `HOST:PORT` or `[HOST]:PORT`.
  static result<address> parse(std::string_view text);
  std::string text() const;
};

bool is_ip_number(const std::string& host);

} // namespace memactor::net
