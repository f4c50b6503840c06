#include "net/socket.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <thread>

namespace memactor::net {
namespace {

using address_list = std::shared_ptr<addrinfo>;

error cannot(std::string_view action, const address& where, std::string_view cause) {
  return {error_code::unavailable, fmt::format("cannot {} {}: {}", action, where.text(), cause)};
}

std::string last_cause() { return std::generic_category().message(errno); }

result<address_list> resolve(const address& where) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  const int status =
      ::getaddrinfo(where.host.c_str(), std::to_string(where.port).c_str(), &hints, &found);
  if (status != 0) {
    return cannot("find", where, ::gai_strerror(status));
  }
  return address_list(found, ::freeaddrinfo);
}

socket new_socket(const addrinfo& kind) {
  return socket(::socket(kind.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void switch_on(const socket& which, int level, int option) {
  const int on = 1;
  ::setsockopt(which.descriptor(), level, option, &on, sizeof(on));
}

} // namespace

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
  in6_addr ignored{};
  return ::inet_pton(AF_INET, host.c_str(), &ignored) == 1 ||
         ::inet_pton(AF_INET6, host.c_str(), &ignored) == 1;
}

socket::~socket() {
  if (descriptor_ >= 0) {
    ::close(descriptor_);
  }
}

bool socket::wait(short events, deadline until) const {
  for (pollfd watched{descriptor_, events, 0};;) {
    const auto now = deadline::clock::now();
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::max(until, now) - now);
    if (::poll(&watched, 1, static_cast<int>(std::min<std::int64_t>(left.count(), 60'000))) > 0) {
      return true;
    }
    if (deadline::clock::now() >= until) {
      return false;
    }
  }
}

void socket::interrupt() const { ::shutdown(descriptor_, SHUT_RDWR); }

result<socket> connect(const address& peer, deadline until) {
  const auto found = resolve(peer);
  if (!found) {
    return found.error();
  }
  for (const auto* each = found->get(); each != nullptr; each = each->ai_next) {
    auto opened = new_socket(*each);
    if (::connect(opened.descriptor(), each->ai_addr, each->ai_addrlen) == 0 ||
        errno == EINPROGRESS) {
      int problem = ETIMEDOUT;
      if (socklen_t size = sizeof(problem); opened.wait(POLLOUT, until)) {
        ::getsockopt(opened.descriptor(), SOL_SOCKET, SO_ERROR, &problem, &size);
      }
      if (problem == 0) {
        switch_on(opened, IPPROTO_TCP, TCP_NODELAY);
        return opened;
      }
      errno = problem;
    }
  }
  return cannot("connect to", peer, last_cause());
}

result<listener> listener::open(const address& wanted) {
  const auto found = resolve(wanted);
  if (!found) {
    return found.error();
  }
  const auto& first = **found;
  listener made;
  made.socket_ = new_socket(first);
  const int descriptor = made.socket_.descriptor();
  switch_on(made.socket_, SOL_SOCKET, SO_REUSEADDR);
  sockaddr_storage own{};
  socklen_t size = sizeof(own);
  if (::bind(descriptor, first.ai_addr, first.ai_addrlen) != 0 ||
      ::listen(descriptor, SOMAXCONN) != 0 ||
      ::getsockname(descriptor, reinterpret_cast<sockaddr*>(&own), &size) != 0) {
    return cannot("listen on", wanted, last_cause());
  }
  const auto& old = reinterpret_cast<const sockaddr_in&>(own);
  const auto& wide = reinterpret_cast<const sockaddr_in6&>(own);
  const bool is_old = own.ss_family == AF_INET;
  made.bound_ = {wanted.host, ntohs(is_old ? old.sin_port : wide.sin6_port)};
  made.on_loopback_ = is_old ? ntohl(old.sin_addr.s_addr) >> 24U == IN_LOOPBACKNET
                             : IN6_IS_ADDR_LOOPBACK(&wide.sin6_addr);
  return made;
}

std::optional<socket> listener::accept(deadline until) const {
  while (socket_.wait(POLLIN, until)) {
    socket peer(::accept4(socket_.descriptor(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (peer.descriptor() >= 0) {
      switch_on(peer, IPPROTO_TCP, TCP_NODELAY);
      return peer;
    }
    if (errno == EINVAL || deadline::clock::now() >= until) {
      break;
    }
    if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }
  return std::nullopt;
}

} // namespace memactor::net
