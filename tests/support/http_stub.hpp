#pragma once

#include "tests/support/test.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <mutex>
#include <thread>

/// A loopback HTTP server that sends a script of raw replies, one for each request, and then the
/// last one again. An empty reply hangs until the client gives up.
class http_stub {
public:
  explicit http_stub(strings script)
      : script_(std::move(script)), socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    CAF_REQUIRE(::bind(socket_, generic, size) == 0 && ::listen(socket_, 8) == 0 &&
                ::getsockname(socket_, generic, &size) == 0);
    url = fmt::format("http://127.0.0.1:{}/v1", ntohs(address.sin_port));
    thread_ = std::thread([this] {
      for (int client = 0; (client = ::accept(socket_, nullptr, nullptr)) >= 0; ::close(client)) {
        serve(client);
      }
    });
  }
  ~http_stub() {
    ::shutdown(socket_, SHUT_RDWR);
    thread_.join();
    ::close(socket_);
  }

  static std::string reply(int status, std::string_view body, std::string_view headers = "") {
    return fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}",
                       status, body.size(), headers, body);
  }

  strings requests() {
    const std::scoped_lock lock(mutex_);
    return requests_;
  }

  std::string url;

private:
  void serve(int client) {
    std::string request;
    const auto read_more = [&] {
      std::array<char, 4096> buffer{};
      const auto got = ::read(client, buffer.data(), buffer.size());
      request.append(buffer.data(), std::max<ssize_t>(got, 0));
      return got > 0;
    };
    while (request.find("\r\n\r\n") == std::string::npos && read_more()) {
    }
    const auto length = request.find("Content-Length: ");
    while (length != std::string::npos &&
           request.size() <
               request.find("\r\n\r\n") + 4 + std::stoul(request.substr(length + 16, 12)) &&
           read_more()) {
    }
    std::unique_lock lock(mutex_);
    const auto& answer = script_[std::min(requests_.size(), script_.size() - 1)];
    requests_.push_back(request);
    lock.unlock();
    ::send(client, answer.data(), answer.size(), MSG_NOSIGNAL);
    while (answer.empty() && read_more()) {
    }
  }

  strings script_;
  int socket_;
  std::mutex mutex_;
  strings requests_;
  std::thread thread_;
};
